"""Verifying a class: one pass over each method, which checks the instructions against the stack maps."""

from __future__ import annotations

from samovar.lowlevel import local, scratch_array, scratch_scope, u8, u32
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import falls_through, next_bci, operation_at
from samovar.vm.classfile.descriptors import result_of
from samovar.vm.classfile.file import ClassFile, Origin
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.verifier.flow import check_throws
from samovar.vm.classfile.verifier.inference import verify_by_inference
from samovar.vm.classfile.verifier.instructions import check_instruction
from samovar.vm.classfile.verifier.premises import ANCESTRY, Premise, Premises, premises_in
from samovar.vm.classfile.verifier.stack_maps import initial_frame, read_stack_maps
from samovar.vm.classfile.verifier.state import Frame, Mark, State
from samovar.vm.classfile.verifier.structure import check_handlers, check_variable_ranges, mark_instructions
from samovar.vm.classfile.verifier.types import Type, type_of
from samovar.vm.classfile.versions import JAVA_6
from samovar.vm.code.saved.proofs import proofs
from samovar.vm.exceptions import Thrown, take_exception, throw
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.classes import class_of
from samovar.vm.texts import text_in

PROVED = counter("saved_code", "proved_classes")


def verify_class(file: ClassFile) -> None:
    """Raise VerifyError, ClassFormatError, or what loading another class raised. Trusted classes pass unread."""
    if file.origin & (Origin.TRUSTED | Origin.UNVERIFIED):
        return
    with scratch_scope():
        if file.major_version < JAVA_6:
            verify_by_inference(file)
            return
        state = local(State, klass=file.pool.holder, file=file, pool=file.pool)
        if file.proof_key == 0 or file.major_version == JAVA_6:
            _verify_by_type_checking(state)
        elif not _is_proved(state):
            _prove(state)


def _is_proved(state: State) -> bool:
    """Asking again loads the classes that verifying would, in the same order."""
    premises = proofs.find(state.file.proof_key)
    if premises is None or not all(state.still_holds(premise) for premise in premises_in(premises)):
        return False
    PROVED.add()
    return True


def _prove(state: State) -> None:
    premises = state.premises = local(Premises)
    with premises.text, premises.asked:
        premises.add(Premise(ANCESTRY, True, state.ancestry(), ""))
        _verify_by_type_checking(state)
        if not premises.is_incomplete:
            proofs.add(state.file.proof_key, text_in(premises.text))


def _verify_by_type_checking(state: State) -> None:
    file = state.file
    state.descriptor_ends = scratch_array(u32, file.pool.count)
    with state.descriptor_types:
        try:
            for method in file.methods:
                if method.code:
                    with scratch_scope():
                        _check_method(state, method)
        except Thrown:
            if not state.rejected or file.major_version > JAVA_6:
                raise
            _fail_over(file)


def _fail_over(file: ClassFile) -> None:
    """Stack maps are optional in version 50, so inference decides. If both agree, the first message is the clearer."""
    first = take_exception()
    try:
        verify_by_inference(file)
    except Thrown:
        second = take_exception()
        raise throw(first if class_of(first) is class_of(second) else second) from None


def _check_method(state: State, method: Method) -> None:
    state.method = method
    state.code = method.code
    state.result_type = type_of(result_of(method.descriptor))
    state.marks = scratch_array(u8, method.code_length)
    state.frames = scratch_array(Frame | None, method.code_length)
    state.locals = scratch_array(Type, method.max_locals)
    state.spare_locals = scratch_array(Type, method.max_locals)
    state.stack = scratch_array(Type, method.max_stack)
    mark_instructions(state)
    check_handlers(state)
    check_variable_ranges(state)
    initial = initial_frame(state)
    read_stack_maps(state, initial)
    state.adopt(initial)
    _check_code(state)


def _check_code(state: State) -> None:
    reachable = True
    state.bci = 0
    while state.bci < state.method.code_length:
        frame = state.frames[state.bci]
        if frame is not None:
            if reachable:
                problem = "Instruction type does not match stack map"
                state.check_flow(state.bci, state.stack, state.depth, problem, is_numbered=False)
            state.adopt(frame)
        else:
            state.require(reachable, "Expecting a stack map frame")
        state.first_depth = state.depth
        op = operation_at(state.code, state.bci)
        # A handler sees the locals from before a store, and from after a constructor.
        if Op.ISTORE <= op <= Op.ASTORE_3:
            _check_throws_if_needed(state)
            check_instruction(state, op)
        else:
            check_instruction(state, op)
            _check_throws_if_needed(state)
        reachable = falls_through(op)
        state.bci = next_bci(state.code, state.bci)
    state.require(not reachable, "Control flow falls through code end")


def _check_throws_if_needed(state: State) -> None:
    """Handlers that accepted the last instruction's locals accept the same ones again."""
    if state.locals_changed or state.marks[state.bci] & Mark.TRY_START:
        check_throws(state)
