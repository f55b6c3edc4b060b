"""Answers about value classes."""

from __future__ import annotations

from samovar.lowlevel import target
from samovar.spec.layout import ARRAY_BASE_OFFSET
from samovar.spec.questions import ELEMENTS, Accessor
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.code.conversation.answer import answer
from samovar.vm.linking.classes import Class
from samovar.vm.linking.known import KnownClass

UNSAFE = KnownClass("jdk/internal/misc/Unsafe")
LOAD = (known_symbol("getReference"), known_symbol("(Ljava/lang/Object;J)Ljava/lang/Object;"))
STORE = (known_symbol("putReference"), known_symbol("(Ljava/lang/Object;JLjava/lang/Object;)V"))


def tell_cells(klass: Class) -> None:
    form = klass.value
    if form is not None:
        answer.add_numbers(len(form.cells))
        for cell in form.cells:
            answer.add_numbers(cell.offset, cell.kind)


def tell_flat(holder: Class, position: int) -> None:
    flat = holder.flat if position == ELEMENTS else holder.fields[position].flat
    if flat is not None:
        answer.add_class(flat.klass)
        offset = ARRAY_BASE_OFFSET if position == ELEMENTS else holder.fields[position].offset
        answer.add_numbers(flat.size, flat.form.marker if flat.is_nullable else -1, flat.is_atomic, offset)
        answer.add_numbers(target().is_big_endian)


def tell_accessor(which: int) -> None:
    unsafe = UNSAFE.peek()
    assert unsafe is not None
    name, descriptor = LOAD if which == Accessor.LOAD else STORE
    answer.add_method_if_known(unsafe.file.declared_method(name, descriptor))


def tell_twin(method: Method) -> None:
    from samovar.vm.value_classes.twins import twin_of

    twin = twin_of(method)
    if twin is None:
        answer.add_class(None)
        return
    answer.add_method_if_known(twin.method)
    answer.add_class(twin.result)
    for position in range(method.argument_count):
        answer.add_class(twin.classes[position])
