"""The answer that is being put together."""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Ref, Struct, bytes_of, thread_static
from samovar.vm.classfile.members import Method
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.conversation.words import Words
from samovar.vm.code.queueing import Request
from samovar.vm.linking.classes import Class


class Answer(Struct):
    handles: Inline[List[int]]
    numbers: Inline[List[int]]
    text: str
    request: Request  # What is being compiled.

    def clear(self) -> None:
        self.handles.clear()
        self.numbers.clear()
        self.text = ""

    @property
    def is_unknown(self) -> bool:
        return len(self.handles) + len(self.numbers) == 0

    def add_class(self, klass: Class | None) -> None:
        self.handles.append(handles.of_class(klass))

    def add_method(self, method: Method) -> None:
        self.handles.append(handles.of_method(method))

    def add_object(self, ref: Ref) -> None:
        self.handles.append(handles.of_object(ref))

    def add_class_if_known(self, klass: Class | None) -> None:
        if klass is not None:
            self.add_class(klass)

    def add_method_if_known(self, method: Method | None) -> None:
        if method is not None:
            self.add_method(method)

    def add_numbers(self, *numbers: int) -> None:
        for number in numbers:
            self.numbers.append(int(number))

    def write(self, message: Words) -> None:
        message.append(len(self.handles))
        message.append(len(self.numbers))
        message.append(len(self.text))
        for handle in self.handles:
            message.append(handle)
        for number in self.numbers:
            message.append(number)
        message.append_bytes(bytes_of(self.text), len(self.text))


answer = thread_static(Answer)
