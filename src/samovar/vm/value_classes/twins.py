"""Passing values to a call, and back, as their cells.

A method that takes or returns values has a *twin*: a synthetic method whose arguments are those values' cells. Compiled
code that cannot inline the method calls the twin. The method's compiled code serves both, and tells by the Method that
it is passed which of them was called. Until there is such code, the twin's frame makes the objects and becomes the
method's own.

Code that was called as the twin may leave its result's cells in the thread's argument buffer, and return IN_BUFFER.
Only a value that holds no reference goes that way, since the collector does not look there.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import (
    BareFunction,
    Inline,
    Mutex,
    Ptr,
    Ref,
    Struct,
    inline,
    reinterpret,
    release_fence,
    scratch_array,
    snippet,
    static,
    u64,
)
from samovar.spec.layout import HEADER_SIZE, KIND_LETTERS, Kind
from samovar.spec.modifiers import ACC_NATIVE, ACC_STATIC
from samovar.vm.classfile.descriptors import class_name_of, parameters, result_of
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.symbols import intern, lookup
from samovar.vm.heap.access import load_element, store_element, store_ref
from samovar.vm.heap.allocation import new_array, new_object
from samovar.vm.interpreter.entries import prepare, restart
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import resolver
from samovar.vm.interpreter.instructions import ENTRY_BCI
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import OBJECT
from samovar.vm.linking.loading import find_loaded
from samovar.vm.natives.boxing import store_primitive
from samovar.vm.threads.thread import Thread
from samovar.vm.value_classes.forms import IN_BUFFER, Cell
from samovar.vm.values import as_ref, word_of

MOST_CELLS = 8  # Of one value. A larger one is cheaper to pass by reference.
MOST_WORDS = 32

_deciding = static(Mutex)


class Twin(Struct):
    method: Inline[Method]
    original: Method
    classes: Ptr[Class | None]  # For each of the original's arguments: its class, if it is passed as cells.
    result: Class | None


def _cells(klass: Class) -> Iterator[Cell]:
    assert klass.value is not None
    yield from klass.value.cells


def _passable(klass: Class | None) -> Class | None:
    is_small = klass is not None and klass.value is not None and len(klass.value.cells) <= MOST_CELLS
    return klass if klass is not None and is_small and not klass.is_abstract and klass.is_initialized else None


def _passable_named(method: Method, descriptor: str) -> Class | None:
    name = lookup(class_name_of(descriptor)) if descriptor[0] == "L" else None
    return _passable(find_loaded(name, method.holder.loader)) if name is not None else None


def _letter(kind: Kind) -> str:
    return "Ljava/lang/Object;" if kind == Kind.REFERENCE else KIND_LETTERS[kind]


def twin_of(method: Method) -> Twin | None:
    """The first answer holds for good, so that all code agrees on it."""
    execution = method.execution
    with _deciding:
        if not execution.is_twin_decided:
            is_plain = bool(method.code) and not method.is_constructor and not method.is_synchronized
            twin = _new_twin(method) if is_plain else None
            release_fence()
            execution.twin = twin
            execution.is_twin_decided = True
    return execution.twin


def _new_twin(method: Method) -> Twin | None:
    classes = scratch_array(Class | None, method.argument_count + 1)
    position = 0
    if not method.is_static:
        classes[0] = _passable(method.holder)
        position = 1
    for descriptor in parameters(method.descriptor.text):
        classes[position] = _passable_named(method, descriptor)
        position += 1
    result = _passable_named(method, result_of(method.descriptor))
    if result is not None and len(result.reference_offsets) != 0:
        result = None
    letters = ""
    count = 0
    for position, kind in enumerate(method.argument_kinds):
        if (klass := classes[position]) is None:
            letters += _letter(kind)
            count += 1
        else:
            for cell in _cells(klass):
                letters += _letter(cell.kind)
                count += 1
    has_values = result is not None or any(classes[index] is not None for index in range(method.argument_count))
    if not has_values or count > MOST_WORDS:
        return None
    arena = method.holder.home.arena
    twin = arena.new(Twin)
    twin.original = method
    twin.result = result
    twin.classes = reinterpret(Ptr[Class | None], arena.pointers(Class, method.argument_count))
    for position in range(method.argument_count):
        twin.classes[position] = classes[position]
    twin.method.declare(method.name, intern(f"({letters}){_letter(method.result_kind)}"), ACC_STATIC | ACC_NATIVE)
    twin.method.holder = method.holder
    twin.method.traits = Trait.HIDDEN
    prepare(twin.method)
    twin.method.execution.start.store_relaxed(_start)
    return twin


def _new_value(klass: Class, words: Ptr[u64]) -> Ref:
    """The words are either roots, or no references."""
    value = new_object(klass)
    position = 0
    for cell in _cells(klass):
        if cell.kind == Kind.REFERENCE:
            store_ref(value, HEADER_SIZE + cell.offset, as_ref(words[position]))
        else:
            store_primitive(cell.kind, value.address + HEADER_SIZE + cell.offset, words[position])
        position += 1
    release_fence()
    return value


@inline
def _width(klass: Class | None) -> int:
    return len(klass.value.cells) if klass is not None and klass.value is not None else 1


@resolver(Instruction)
def _become_original(pc: Instruction, frame: Frame) -> BareFunction:
    twin = reinterpret(Twin, frame.method)
    count = twin.original.argument_count
    values = new_array(array_class_of(OBJECT.get()), count)
    source = frame.words
    for position in range(count):
        if (klass := twin.classes[position]) is not None:
            value = _new_value(klass, source)
            store_element(values, position, value)
        source += _width(klass)
    arguments = scratch_array(u64, count + 1)
    source = frame.words
    for position in range(count):
        arguments[position] = source[0] if twin.classes[position] is None else word_of(load_element(values, position))
        source += _width(twin.classes[position])
    for position in range(count):
        frame.words[position] = arguments[position]
    frame.method_address = reinterpret(int, twin.original)
    return restart


_start = static(Instruction, handler=_become_original, bci=ENTRY_BCI)


@snippet
def is_twin(called: int) -> bool:
    """Compiled code is never a native method's, so only its twin has that flag."""
    return reinterpret(Method, called).is_native


@snippet
def put_result_cell(thread: Thread, position: int, word: int) -> None:
    thread.stack.arguments[1 + position] = word


@snippet
def return_in_buffer(thread: Thread, called: int) -> Ref:
    thread.stack.arguments[0] = called
    return Ref.from_bits(IN_BUFFER)


@snippet
def is_in_buffer(result: Ref) -> bool:
    return result.bits == IN_BUFFER


@snippet
def result_cell(thread: Thread, position: int) -> int:
    return int(thread.stack.arguments[1 + position])


def result_from_buffer(thread: Thread) -> Ref:
    """For a caller that has been deoptimized. Allocating may run Java, so the cells are copied first."""
    klass = reinterpret(Twin, thread.stack.arguments[0]).result
    assert klass is not None
    words = scratch_array(u64, MOST_CELLS)
    for position in range(_width(klass)):
        words[position] = thread.stack.arguments[1 + position]
    return _new_value(klass, words)
