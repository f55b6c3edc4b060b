"""Installs saved code if this process gives the answers that the code was made from.

Each saved handle is bound to one of ours by the first step that mentions it. From then on it must mean that one, and no
other may. A step is asked only after those that led to it agreed, so it always makes sense.
"""

from __future__ import annotations

from samovar.lowlevel import Dict, Inline, Ptr, Span, Struct, scratch_array, u64
from samovar.spec.questions import TAKE_TWO_HANDLES, Question
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import lookup
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.answering import ask
from samovar.vm.code.conversation.handles import MIRROR_BIT, handles
from samovar.vm.code.conversation.replay import ASSUMPTIONS, record_assumption
from samovar.vm.code.dependencies import dependencies
from samovar.vm.code.install import install
from samovar.vm.code.queueing import Verdict
from samovar.vm.code.saved import preparing
from samovar.vm.code.saved.entries import FIND, INDEX_SHIFT, OBJECT_BIT, ROOT_INDEX, Entry, Step, digest_of_answer
from samovar.vm.code.saved.identities import census
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.loading import find_loaded


class Replay(Struct):
    method: Method
    may_prepare: bool
    serial: int
    era: int
    ours: Ptr[int]  # By saved index.
    last_bound: Inline[Dict[int, int]]  # For each of our handles, the serial of the last replay that bound it.
    obstacle: Step | None  # The step that did not agree.

    def translate(self, saved: int) -> int:
        return self.ours[saved >> INDEX_SHIFT] | saved & MIRROR_BIT

    def bind(self, saved: int, own: int) -> bool:
        index = saved >> INDEX_SHIFT
        if index == 0 or self.ours[index] != 0:
            return self.translate(saved) == own
        bits = OBJECT_BIT if own < 0 else own & MIRROR_BIT
        own -= bits & MIRROR_BIT
        if own == 0 or bits != saved & (OBJECT_BIT | MIRROR_BIT) or self.last_bound.get_or(own, 0) == self.serial:
            return False
        self.ours[index] = own
        self.last_bound[own] = self.serial
        return True

    def first_operand(self, step: Step) -> int:
        return self.translate(step.first) if step.question in TAKE_TWO_HANDLES else step.first

    def find(self, step: Step) -> Class | None:
        """Code tests for a class from a profile, so any class that fits the description will do."""
        name = lookup(step.name)
        klass = None if name is None else find_loaded(name, self.method.holder.loader)
        return klass if klass is not None else census.find(step.digest)

    def check(self, step: Step) -> Verdict:
        if self.era != dependencies.era:
            return Verdict.DISAGREES
        if step.question == FIND:
            klass = self.find(step)
            if klass is None:
                return Verdict.NOT_YET
            return Verdict.AGREES if self.bind(step.subject, handles.of_class(klass)) else Verdict.DISAGREES
        ask(step.question, self.translate(step.subject), self.first_operand(step), step.second)
        if answer.is_unknown:
            return Verdict.NOT_YET
        if digest_of_answer(answer.text, answer.numbers.span) != step.digest:
            return Verdict.EDITED if step.question == Question.DESCRIBE_CLASS else Verdict.DISAGREES
        is_alike = len(answer.handles) == step.handle_count and all(
            self.bind(step.handles[position], own) for position, own in enumerate(answer.handles)
        )
        return Verdict.AGREES if is_alike else Verdict.DISAGREES

    def prepare(self, step: Step) -> None:
        subject = self.translate(step.subject)
        match step.question:
            case Question.CLASS:
                preparing.prepare_class(handles.klass(subject), step.first)
            case Question.ARRAY_CLASS:
                array_class_of(handles.klass(subject))
            case Question.INITIALIZED:
                preparing.prepare_initialized(handles.klass(subject))
            case Question.FIELD:
                preparing.prepare_field(handles.method(subject), step.first, step.second)
            case Question.FIELD_TYPE:
                holder = handles.klass(subject)
                preparing.prepare_type(holder, holder.fields[step.first].descriptor.text)
            case Question.ARGUMENT_TYPE:
                preparing.prepare_argument_type(handles.method(subject), step.first)
            case Question.CONSTANT:
                preparing.prepare_constant(handles.klass(subject), step.first)
            case Question.CALL:
                preparing.prepare_call(handles.method(subject), step.first)
            case Question.SELECT | Question.UNIQUE_TARGET:
                preparing.prepare_linked(handles.klass(subject))
            case _ if step.question == FIND:
                preparing.prepare_found(step, self.method.holder.loader)

    def settle(self, step: Step) -> Verdict:
        verdict = self.check(step)
        if verdict == Verdict.NOT_YET and self.may_prepare:
            try:
                self.prepare(step)
            except Thrown:
                take_exception()
            verdict = self.check(step)
        if verdict != Verdict.AGREES:
            self.obstacle = step
        return verdict

    def run(self, entry: Entry, method: Method, bci: int, may_prepare: bool) -> Verdict:
        """The caller opens a scratch scope, and afterwards has `handles` forget its objects."""
        self.method, self.may_prepare, self.obstacle = method, may_prepare, None
        if method.replacement is not None:
            return Verdict.ABSENT
        self.serial += 1
        self.era = dependencies.era
        self.ours = scratch_array(int, entry.index_count)
        self.bind(ROOT_INDEX << INDEX_SHIFT, handles.of_method(method))
        for step in entry.steps():
            if (verdict := self.settle(step)) != Verdict.AGREES:
                return verdict
        self.may_prepare = False
        with dependencies.lock:
            return self.install(entry, bci) if self.era == dependencies.era else Verdict.DISAGREES

    def install(self, entry: Entry, bci: int) -> Verdict:
        for step in entry.steps():
            can_change = step.question in ASSUMPTIONS or step.question == Question.HAS_VALUES
            if can_change and (verdict := self.settle(step)) != Verdict.AGREES:
                return verdict
        names = Span[u64](scratch_array(u64, entry.name_count), entry.name_count)
        for position, name in enumerate(entry.names):
            names[position] = u64(handles.name(self.translate(name)))
        code = install(entry.blob, names, self.method, bci)
        if code is None:
            return Verdict.NO_ROOM
        for step in entry.steps():
            if step.question in ASSUMPTIONS:
                subject, target = self.translate(step.subject), self.translate(step.handles[0])
                record_assumption(code, step.question, subject, self.first_operand(step), target)
        return Verdict.AGREES

    def obstacle_text(self) -> str:
        step = self.obstacle
        if step is None:
            return ""
        if step.question == FIND:
            return f" at FIND {step.name}"
        return f" at {Question(step.question).name} {handle_text(self.translate(step.subject))} {step.first}"


def handle_text(handle: int) -> str:
    if handle <= 0:
        return f"a {class_of(handles.object(handle))}" if handle < 0 else ""
    if handles.is_method(handle):
        return f"{handles.method(handle).holder}::{handles.method(handle).name}"
    return f"{handles.klass(handle)}"
