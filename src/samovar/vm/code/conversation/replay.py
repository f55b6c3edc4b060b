"""Installs a fresh compilation if the VM still gives the answers that it was made from."""

from __future__ import annotations

from samovar.lowlevel import Span, scratch_array, scratch_scope, u64
from samovar.spec.questions import Question
from samovar.vm.classfile.members import Method
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.answering import ask
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.conversation.words import Compiled, Fact, facts_in, little_endian
from samovar.vm.code.dependencies import assume_call_site_target, assume_unique_target, dependencies
from samovar.vm.code.install import install
from samovar.vm.code.queueing import Verdict

ASSUMPTIONS = (Question.UNIQUE_TARGET, Question.CALL_SITE_TARGET)


def still_holds(fact: Fact) -> bool:
    with scratch_scope():
        ask(fact.word(0), fact.word(1), fact.word(2), fact.word(3))
        return (
            len(answer.handles) == fact.handle_count
            and len(answer.numbers) == fact.number_count
            and answer.text == fact.text
            and all(number == fact.number(position) for position, number in enumerate(answer.numbers))
            and all(handle == fact.handle(position) for position, handle in enumerate(answer.handles))
        )


def record_assumption(code: CompiledCode, question: int, subject: int, operand: int, target: int) -> None:
    if question == Question.UNIQUE_TARGET:
        assume_unique_target(code, handles.klass(subject), handles.method(operand), handles.method(target))
    else:
        assume_call_site_target(code, handles.object(subject))


def check_and_install(compiled: Compiled, method: Method, bci: int, era: int) -> Verdict:
    name_count, facts = len(compiled.name_words), compiled.fact_words
    with dependencies.lock, scratch_scope():
        if era != dependencies.era or not all(still_holds(fact) for fact in facts_in(facts)):
            return Verdict.DISAGREES
        names = Span[u64](scratch_array(u64, name_count), name_count)
        for position, word in enumerate(compiled.name_words):
            names[position] = u64(handles.name(little_endian(word)))
        code = install(compiled.blob, names, method, bci)
        if code is None:
            return Verdict.NO_ROOM
        for fact in facts_in(facts):
            if fact.word(0) in ASSUMPTIONS:
                record_assumption(code, fact.word(0), fact.word(1), fact.word(2), fact.handle(0))
        return Verdict.AGREES
