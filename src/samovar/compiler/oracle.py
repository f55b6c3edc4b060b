"""The compiler's only view of the VM. It asks questions, keeps the answers that last, and records those that it uses.

The record is what the VM checks before it installs the code. An answer of "not known yet" is left out of it: the
compiler then emits code that is right either way.
"""

import struct
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from samovar.compiler.channel import Fact, decode_facts
from samovar.compiler.directory import KINDS, Directory, text_of
from samovar.compiler.graph.entities import Entity, JavaClass, JavaMethod, JavaObject
from samovar.compiler.graph.flat import Flat, Twin
from samovar.compiler.profile import Profile
from samovar.spec.layout import Kind
from samovar.spec.questions import ELEMENTS, QUESTION_WORDS, TAKE_TWO_HANDLES, Accessor, Linker, Question, WellKnown

QUESTION = struct.Struct(f"<{QUESTION_WORDS}q")
HANDLER_WORDS = 4
# Reading an enum's member is slow, and these are asked at almost every instruction.
CALL, FIELD, CLASS, CONSTANT = Question.CALL, Question.FIELD, Question.CLASS, Question.CONSTANT
FIELD_TYPE, ARGUMENT_TYPE, INITIALIZED = Question.FIELD_TYPE, Question.ARGUMENT_TYPE, Question.INITIALIZED
HINTS = frozenset((Question.PROFILE, Question.LATE_CLASS, Question.INITIALIZING))
CHANGEABLE = HINTS | frozenset((Question.HAS_VALUES, Question.UNIQUE_TARGET, Question.CALL_SITE_TARGET))

Asked = tuple[int, int, int, int]  # A question, its subject's handle and its operands.


class Handler(NamedTuple):
    start: int
    end: int
    target: int
    catch_type: int  # A pool index, or 0 to catch everything.


class Code(NamedTuple):
    max_locals: int
    max_stack: int
    handlers: list[Handler]
    bytecode: bytes


class Field(NamedTuple):
    holder: JavaClass
    offset: int
    kind: Kind
    flags: int
    traits: int
    position: int
    name: str


class CallSite(NamedTuple):
    target: JavaMethod
    referenced: JavaClass | None
    receiver_check: JavaClass | None
    appendix: JavaObject | None
    binding: int


class Value(NamedTuple):
    kind: Kind
    bits: int
    object: JavaObject | None
    is_private: bool = False  # A number is then left in `object`, its box, and `bits` is its offset.


class Answer(NamedTuple):
    value: Any
    fact: Fact | None  # None if the VM does not know yet.


UNKNOWN = Answer(None, None)


class Oracle:
    def __init__(self, ask: Callable[[bytes], bytes]) -> None:
        self.directory = Directory()
        self._ask = ask
        self._lasting: dict[Asked, Answer] = {}
        self._current: dict[Asked, Answer] = {}
        self._used: dict[Asked, Fact] = {}
        self._overridden: set[Asked] = set()

    def begin(self, descriptions: bytes) -> None:
        """Start a compilation."""
        self._current.clear()
        self._used.clear()
        self.directory.forget_objects()
        for fact in decode_facts(descriptions):
            self.directory.learn(fact)
        self.directory.class_class = self.well_known(WellKnown.CLASS)

    def prefetch(self, questions: Iterable[Asked]) -> None:
        """Ask in one batch all that has no answer yet."""
        batch = [asked for asked in questions if asked not in self._lasting and asked not in self._current]
        if not batch:
            return
        facts = decode_facts(self._ask(b"".join([QUESTION.pack(*asked) for asked in batch])))
        for fact in facts[len(batch) :]:
            self.directory.learn(fact)
        for asked, fact in zip(batch, facts, strict=False):
            if not fact.handles and not fact.numbers:
                self._current[asked] = UNKNOWN
            elif fact.question in CHANGEABLE or min((fact.subject, *fact.handles)) < 0:
                self._current[asked] = Answer(self._decode(fact), fact)
            else:
                self._lasting[asked] = Answer(self._decode(fact), fact)

    def _decode(self, fact: Fact) -> object:
        entities = [self.directory[handle] for handle in fact.handles]
        numbers = fact.numbers
        match fact.question:
            case Question.CALL:
                return CallSite._make((*entities, *numbers))
            case Question.FIELD:
                return Field._make((*entities, numbers[0], KINDS[numbers[1]], *numbers[2:], text_of(fact)))
            case Question.CONSTANT | Question.READ:
                return Value(KINDS[numbers[0]], numbers[1], entities[0], any(numbers[2:]))
            case Question.CODE:
                starts = range(2, len(numbers), HANDLER_WORDS)
                handlers = [Handler(*numbers[start : start + HANDLER_WORDS]) for start in starts]
                return Code(numbers[0], numbers[1], handlers, fact.text)
            case Question.FLAT:
                return Flat._make((*entities, *numbers))
            case Question.TWIN:
                return entities[0] and Twin(entities[0], entities[1], tuple(entities[2:]))
            case Question.SOURCE:
                return text_of(fact), numbers
            case Question.PROFILE:
                return Profile(numbers, self.directory)
            case _:
                return entities[0] if entities else numbers

    def _answer(self, asked: Asked) -> Any:
        answer = self._lasting.get(asked) or self._current.get(asked)
        if answer is None:
            self.prefetch((asked,))
            answer = self._lasting.get(asked) or self._current[asked]
        if answer.fact:
            self._used[asked] = answer.fact
        return answer.value

    def transcript(self, names: Iterable[Entity], portable: bool) -> bytes:
        """Encode the facts that were used. Another process must also be told what each handle stood for."""
        facts = {asked: fact for asked, fact in self._used.items() if fact.question not in HINTS}
        if not portable:
            return b"".join([fact.encoded for fact in facts.values()])
        encoded: list[bytes] = []
        described = {0}

        def describe(handles: Iterable[int]) -> None:
            for handle in handles:
                subject = handle & ~1 if handle > 0 else handle
                if subject not in described:
                    described.add(subject)
                    encoded.append(self.directory.descriptions[subject].encoded)
                    describe(self.directory.descriptions[subject].handles)

        for asked, fact in facts.items():
            describe(asked[1:3] if fact.question in TAKE_TWO_HANDLES else asked[1:2])
            encoded.append(fact.encoded)
            describe(fact.handles)
        describe(entity.handle for entity in names)
        return b"".join(encoded)

    def well_known(self, which: WellKnown | Kind) -> JavaClass:
        klass: JavaClass = self._answer((Question.WELL_KNOWN, 0, which, 0))
        return klass

    def mirror(self, klass: JavaClass) -> JavaObject:
        mirror: JavaObject = self.directory[klass.handle + 1]
        return mirror

    def code(self, method: JavaMethod) -> Code:
        code: Code = self._answer((Question.CODE, method.handle, 0, 0))
        method.max_locals, method.max_stack = code.max_locals, code.max_stack
        return code

    def source(self, method: JavaMethod) -> tuple[str, tuple[int, ...]]:
        """The name of the source file, and the line of each bci. They are for people, and no code depends on them."""
        asked = (Question.SOURCE, method.handle, 0, 0)
        source: tuple[str, tuple[int, ...]] = self._answer(asked)
        del self._used[asked]
        return source

    def profile(self, method: JavaMethod) -> Profile:
        profile: Profile = self._answer((Question.PROFILE, method.handle, 0, 0))
        return profile

    def klass(self, holder: JavaClass, index: int) -> JavaClass | None:
        klass: JavaClass | None = self._answer((CLASS, holder.handle, index, 0))
        return klass

    def array_class(self, component: JavaClass) -> JavaClass | None:
        klass: JavaClass | None = self._answer((Question.ARRAY_CLASS, component.handle, 0, 0))
        return klass

    def is_initialized(self, klass: JavaClass) -> bool:
        return self._answer((INITIALIZED, klass.handle, 0, 0)) is not None

    def is_late(self, klass: JavaClass) -> bool:
        return self._answer((Question.LATE_CLASS, klass.handle, 0, 0)) is not None

    def is_initializing(self, klass: JavaClass) -> bool:
        return self._answer((Question.INITIALIZING, klass.handle, 0, 0)) is not None

    def field(self, method: JavaMethod, index: int, opcode: int) -> Field | None:
        field: Field | None = self._answer((FIELD, method.handle, index, opcode))
        return field

    def field_type(self, field: Field) -> JavaClass | None:
        klass: JavaClass | None = self._answer((FIELD_TYPE, field.holder.handle, field.position, 0))
        return klass

    def argument_type(self, method: JavaMethod, position: int) -> JavaClass | None:
        klass: JavaClass | None = self._answer((ARGUMENT_TYPE, method.handle, position, 0))
        return klass

    def constant(self, holder: JavaClass, index: int) -> Value | None:
        value: Value | None = self._answer((CONSTANT, holder.handle, index, 0))
        return value

    def call_site(self, method: JavaMethod, bci: int) -> CallSite | None:
        site: CallSite | None = self._answer((CALL, method.handle, bci, 0))
        return site

    def select(self, klass: JavaClass, method: JavaMethod) -> JavaMethod | None:
        target: JavaMethod | None = self._answer((Question.SELECT, klass.handle, method.handle, 0))
        return target

    def read(self, holder: JavaObject, offset: int, kind: Kind, stable: bool) -> Value | None:
        """Read a field or an element that will not change. A `stable` one is not known until it is not zero."""
        asked = (Question.READ, holder.handle, offset, kind)
        value: Value = self._answer(asked)
        if stable and not value.bits and not value.object:
            del self._used[asked]
            self._lasting.pop(asked, None)
            self._current.pop(asked, None)
            return None
        return value

    def handle_target(self, handle: JavaObject, linker: Linker) -> JavaMethod | None:
        target: JavaMethod | None = self._answer((Question.HANDLE_TARGET, handle.handle, linker, 0))
        return target

    def handle_layout(self) -> tuple[int, ...]:
        offsets: tuple[int, ...] = self._answer((Question.HANDLE_LAYOUT, 0, 0, 0))
        return offsets

    def has_values(self) -> bool:
        return bool(self._answer((Question.HAS_VALUES, 0, 0, 0))[0])

    def cells(self, klass: JavaClass) -> tuple[tuple[int, Kind], ...]:
        numbers = self._answer((Question.CELLS, klass.handle, 0, 0))
        klass.cells = tuple((offset, KINDS[kind]) for offset, kind in zip(numbers[1::2], numbers[2::2], strict=True))
        return klass.cells

    def flat(self, holder: JavaClass, position: int = ELEMENTS) -> Flat:
        flat: Flat = self._answer((Question.FLAT, holder.handle, position, 0))
        self.cells(flat.klass)
        return flat

    def twin(self, method: JavaMethod) -> Twin | None:
        may_have_one = not method.holder.is_boot and self.has_values()
        twin: Twin | None = self._answer((Question.TWIN, method.handle, 0, 0)) if may_have_one else None
        for klass in filter(None, (twin.result, *twin.classes) if twin else ()):
            self.cells(klass)
        return twin

    def accessor(self, which: Accessor) -> JavaMethod:
        method: JavaMethod = self._answer((Question.ACCESSOR, 0, which, 0))
        return method

    def assume_unique_target(self, klass: JavaClass, method: JavaMethod) -> JavaMethod | None:
        asked = (Question.UNIQUE_TARGET, klass.handle, method.handle, 0)
        if asked in self._overridden:
            return None
        target: JavaMethod | None = self._answer(asked)
        if target is None:
            self._overridden.add(asked)
        return target

    def assume_call_site_target(self, call_site: JavaObject) -> JavaObject | None:
        target: JavaObject | None = self._answer((Question.CALL_SITE_TARGET, call_site.handle, 0, 0))
        return target
