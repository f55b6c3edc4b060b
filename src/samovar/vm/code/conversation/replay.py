"""Installs a compilation if the VM still gives the answers that it was made from.

Saved code's handles are another process's. Each is bound to one of ours by the first answer that mentions it, and must
mean that one, and no other handle may, from then on.
"""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import Dict, Inline, Span, Struct, local, scratch_array, scratch_scope, u8, u64
from samovar.spec.questions import COMPILED_HEADER_WORDS, FACT_HEADER_WORDS, TAKE_TWO_HANDLES, Question
from samovar.vm.classfile.members import Method
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.answering import ask
from samovar.vm.code.conversation.descriptions import digest_of, stable_name
from samovar.vm.code.conversation.handles import MIRROR_BIT, handles
from samovar.vm.code.conversation.words import Fact, Words, facts_in
from samovar.vm.code.dependencies import assume_call_site_target, assume_unique_target, dependencies
from samovar.vm.code.install import install
from samovar.vm.linking.classes import all_loaders


class Verdict(IntEnum):
    AGREES = 0
    NOT_YET = 1
    DISAGREES = 2
    NO_ROOM = 3


class Replay(Struct):
    is_fresh: bool  # The handles are this process's own.
    ours: Inline[Dict[int, int]]
    theirs: Inline[Dict[int, int]]

    def translate(self, handle: int) -> int:
        """Give 0 for one that is not bound."""
        if self.is_fresh or handle == 0:
            return handle
        mirror = handle & MIRROR_BIT if handle > 0 else 0
        own = self.ours.get_or(handle - mirror, 0)
        return own + mirror if own else 0

    def bind(self, handle: int, own: int) -> bool:
        if self.is_fresh or handle == 0 or own == 0:
            return handle == own
        if (handle < 0) != (own < 0) or (handle > 0 and (handle ^ own) & MIRROR_BIT != 0):
            return False
        mirror = handle & MIRROR_BIT if handle > 0 else 0
        if handle - mirror in self.ours or own - mirror in self.theirs:
            return self.translate(handle) == own
        self.ours[handle - mirror] = own - mirror
        self.theirs[own - mirror] = handle - mirror
        return True

    def find_class(self, description: Fact) -> bool:
        """Bind a class that came from a profile. Code tests for it, so any class that fits the description will do."""
        digest = description.number(description.number_count - 1)
        for loader in all_loaders():
            for klass in loader.defined_classes():
                is_alike = stable_name(klass) == description.text and digest_of(klass) == digest
                if is_alike and self.bind(description.word(1), handles.of_class(klass)):
                    return True
        return False

    def check(self, fact: Fact) -> Verdict:
        question, first = fact.word(0), fact.word(2)
        if question == Question.DESCRIBE_CLASS and not self.translate(fact.word(1)) and not self.find_class(fact):
            return Verdict.NOT_YET
        with scratch_scope():
            ask(
                question,
                self.translate(fact.word(1)),
                self.translate(first) if question in TAKE_TWO_HANDLES else first,
                fact.word(3),
            )
            if answer.is_unknown:
                return Verdict.DISAGREES if question == Question.UNIQUE_TARGET else Verdict.NOT_YET
            return Verdict.AGREES if self.matches(fact) else Verdict.DISAGREES

    def matches(self, fact: Fact) -> bool:
        return (
            len(answer.handles) == fact.handle_count
            and len(answer.numbers) == fact.number_count
            and answer.text == fact.text
            and all(number == fact.number(position) for position, number in enumerate(answer.numbers))
            and all(self.bind(fact.handle(position), own) for position, own in enumerate(answer.handles))
        )

    def record_assumption(self, fact: Fact, code: CompiledCode) -> None:
        subject = self.translate(fact.word(1))
        if fact.word(0) == Question.UNIQUE_TARGET:
            method, target = self.translate(fact.word(2)), self.translate(fact.word(FACT_HEADER_WORDS))
            assume_unique_target(code, handles.klass(subject), handles.method(method), handles.method(target))
        elif fact.word(0) == Question.CALL_SITE_TARGET:
            assume_call_site_target(code, handles.object(subject))

    def install(self, compiled: Words, method: Method, bci: int) -> Verdict:
        name_count = compiled[0]
        facts_start = COMPILED_HEADER_WORDS + name_count
        facts = compiled.items.span[facts_start : facts_start + compiled[1]]
        if not self.bind(compiled[COMPILED_HEADER_WORDS], handles.of_method(method)):
            return Verdict.DISAGREES
        for fact in facts_in(facts):
            verdict = self.check(fact)
            if verdict != Verdict.AGREES:
                return verdict
        names = Span[u64](scratch_array(u64, name_count), name_count)
        for position in range(name_count):
            names[position] = u64(handles.name(self.translate(compiled[COMPILED_HEADER_WORDS + position])))
        code = install(Span[u8](compiled.address(facts_start + len(facts)), compiled[2]), names, method, bci)
        if code is None:
            return Verdict.NO_ROOM
        for fact in facts_in(facts):
            self.record_assumption(fact, code)
        return Verdict.AGREES


def check_and_install(compiled: Words, method: Method, bci: int, is_fresh: bool) -> Verdict:
    """`compiled` is the content of a COMPILED message."""
    replay = local(Replay, is_fresh=is_fresh)
    with dependencies.lock, scratch_scope(), replay.ours, replay.theirs:
        return replay.install(compiled, method, bci)
