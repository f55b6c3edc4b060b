"""Handlers that load constants, allocate, test types, lock and throw."""

from __future__ import annotations

from samovar.lowlevel import BareFunction, Ref, i32, inline, reinterpret, scratch_array, u64, unlikely
from samovar.spec.layout import Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import pool_operand
from samovar.vm.exceptions import Unmounting, java_error, null_pointer, throw
from samovar.vm.heap.allocation import (
    new_array,
    new_multi_array,
    new_object,
    register_finalizer,
    try_new_array,
    try_new_object,
)
from samovar.vm.heap.roots import Root
from samovar.vm.interpreter.arithmetic import constant
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import Unusual, after, quick, quicken, resolver, slow
from samovar.vm.interpreter.instructions import Allocation, Constant, TypeCheck
from samovar.vm.interpreter.memory import subject
from samovar.vm.linking.arrays import array_class_of, primitive_array_class
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.constants import peek_constant, resolve_constant
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.messages import class_cast_message
from samovar.vm.linking.resolution import resolve_class
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.threads.monitors import lock, lock_or_unmount, try_lock, try_unlock, unlock
from samovar.vm.threads.thread import Thread
from samovar.vm.value_classes.identity import is_value, require_identity
from samovar.vm.values import as_int, as_ref, word_of


def _named_class(pc: Instruction, frame: Frame) -> Class:
    return resolve_class(frame.method.pool, pool_operand(frame.method.code, pc.bci))


@quick(Constant)
def object_constant(pc: Constant, frame: Frame, thread: Thread) -> Instruction:
    frame.words[pc.result] = word_of(reinterpret(Root, pc.value).get())
    return after(pc, Constant)


@resolver(Constant)
def resolve_ldc(pc: Constant, frame: Frame) -> BareFunction:
    """`left` is the constant's Kind."""
    pool = frame.method.pool
    index = pool_operand(frame.method.code, pc.bci)
    word = resolve_constant(pool, index)
    # A class has no root, and needs none: its mirror never moves.
    root = peek_constant(pool, index) if pc.left == Kind.REFERENCE else None
    pc.value = word if root is None else reinterpret(u64, root)
    handler = constant if root is None else object_constant
    quicken(pc, handler)
    return handler


@slow(Allocation)
def _allocate_slowly(pc: Allocation, frame: Frame, thread: Thread) -> Instruction:
    instance = new_object(pc.klass)
    frame.words[pc.result] = word_of(instance)
    return after(pc, Allocation)


@quick(Allocation, _allocate_slowly)
def allocate(pc: Allocation, frame: Frame, thread: Thread) -> Instruction:
    return _allocated(pc, frame, try_new_object(thread.mutator, pc.klass, pc.klass.shape.size))


@inline
def _allocated(pc: Allocation, frame: Frame, ref: Ref) -> Instruction:
    if unlikely(not ref):
        raise Unusual()
    frame.words[pc.result] = word_of(ref)
    return after(pc, Allocation)


@resolver(Allocation)
def resolve_new(pc: Allocation, frame: Frame) -> BareFunction:
    klass = _named_class(pc, frame)
    if klass.is_abstract or klass.is_interface:
        raise java_error("java/lang/InstantiationError", f"{klass}")
    initialize(klass)
    pc.klass = klass
    if klass.is_initialized:
        quicken(pc, allocate)
    return allocate


@slow(Instruction)
def _register_finalizer(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    register_finalizer(as_ref(frame.words[0]))
    return after(pc, Instruction)


@quick(Instruction, _register_finalizer)
def note_construction(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    """Starts Object's constructor. An object that never gets this far is never finalized (JLS 12.6.1)."""
    if unlikely(class_of(as_ref(frame.words[0])).has_finalizer):
        raise Unusual()
    return after(pc, Instruction)


@slow(Allocation)
def _allocate_array_slowly(pc: Allocation, frame: Frame, thread: Thread) -> Instruction:
    array = new_array(pc.klass, as_int(frame.words[pc.left]))
    frame.words[pc.result] = word_of(array)
    return after(pc, Allocation)


@quick(Allocation, _allocate_array_slowly)
def allocate_array(pc: Allocation, frame: Frame, thread: Thread) -> Instruction:
    length = as_int(frame.words[pc.left])
    return _allocated(pc, frame, try_new_array(thread.mutator, pc.klass, length, pc.klass.element_shift))


@resolver(Allocation)
def resolve_new_array(pc: Allocation, frame: Frame) -> BareFunction:
    code = frame.method.code
    if code[pc.bci] == Op.NEWARRAY:
        pc.klass = primitive_array_class(Kind(code[pc.bci + 1]))
    else:
        pc.klass = array_class_of(_named_class(pc, frame))
    handler = allocate_array if pc.klass.flat is None else _allocate_array_slowly
    quicken(pc, handler)
    return handler


@slow(Instruction)
def allocate_nested_arrays(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    """The `right` lengths lie in the words from `left`."""
    klass = _named_class(pc, frame)
    lengths = scratch_array(i32, pc.right)
    for dimension in range(pc.right):
        lengths[dimension] = as_int(frame.words[pc.left + dimension])
    array = new_multi_array(klass, lengths, pc.right)
    frame.words[pc.result] = word_of(array)
    return after(pc, Instruction)


@inline
def _test(pc: TypeCheck, ref: Ref, for_null: bool) -> bool:
    if not ref:
        pc.types.nulls += 1
        return for_null
    pc.types.record(class_of(ref))
    return is_subtype(class_of(ref), pc.klass)


@slow(TypeCheck)
def _refuse_cast(pc: TypeCheck, frame: Frame, thread: Thread) -> Instruction:
    message = class_cast_message(class_of(as_ref(frame.words[pc.left])), pc.klass)
    raise java_error("java/lang/ClassCastException", message)


@quick(TypeCheck, _refuse_cast)
def check_cast(pc: TypeCheck, frame: Frame, thread: Thread) -> Instruction:
    if unlikely(not _test(pc, as_ref(frame.words[pc.left]), True)):
        raise Unusual()
    frame.words[pc.result] = frame.words[pc.left]
    return after(pc, TypeCheck)


@quick(TypeCheck)
def instance_of(pc: TypeCheck, frame: Frame, thread: Thread) -> Instruction:
    frame.words[pc.result] = int(_test(pc, as_ref(frame.words[pc.left]), False))
    return after(pc, TypeCheck)


@resolver(TypeCheck)
def resolve_type_check(pc: TypeCheck, frame: Frame) -> BareFunction:
    """A null passes without the class being resolved."""
    handler = check_cast if frame.method.code[pc.bci] == Op.CHECKCAST else instance_of
    if as_ref(frame.words[pc.left]):
        pc.klass = _named_class(pc, frame)
        quicken(pc, handler)
    return handler


def _non_null(pc: Instruction, frame: Frame) -> Ref:
    ref = as_ref(frame.words[pc.left])
    if not ref:
        raise null_pointer()
    return ref


@slow(Instruction)
def _enter_monitor_slowly(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    from samovar.vm.continuations.freeze import can_unmount

    monitor = _non_null(pc, frame)
    require_identity(monitor)
    if not can_unmount(thread):
        lock(monitor)
    elif not lock_or_unmount(thread, monitor):
        raise Unmounting()
    return after(pc, Instruction)


@quick(Instruction, _enter_monitor_slowly)
def enter_monitor(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    monitor = subject(pc, frame)
    if unlikely(is_value(monitor) or not try_lock(thread, monitor)):
        raise Unusual()
    return after(pc, Instruction)


@slow(Instruction)
def _exit_monitor_slowly(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    unlock(_non_null(pc, frame))
    return after(pc, Instruction)


@quick(Instruction, _exit_monitor_slowly)
def exit_monitor(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    if unlikely(not try_unlock(thread, subject(pc, frame))):
        raise Unusual()
    return after(pc, Instruction)


@slow(Instruction)
def throw_object(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    raise throw(_non_null(pc, frame))
