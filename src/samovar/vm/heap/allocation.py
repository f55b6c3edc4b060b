"""Making objects. Every new object is zeroed, and all but mirrors are born young.

The snippets bump the thread's buffer, or return NULL. The other functions can collect, and raise OutOfMemoryError.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, Ptr, Ref, align_up, cold, i32, inline, snippet, u32, unlikely
from samovar.spec.layout import ARRAY_LENGTH_OFFSET, OBJECT_ALIGNMENT
from samovar.vm.exceptions import java_error, out_of_memory
from samovar.vm.heap.access import field_at, store_element
from samovar.vm.heap.buffers import allocate_pinned, allocate_slowly
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.objects import array_size, extension_of, size_of_elements, write_header
from samovar.vm.linking.classes import Class
from samovar.vm.linking.known import KnownClass
from samovar.vm.threads.thread import current_thread

MAX_ARRAY_LENGTH = (1 << 31) - 3  # As on HotSpot.

REGISTER_FINALIZER = KnownClass("java/lang/ref/Finalizer").method("register", "(Ljava/lang/Object;)V")


@snippet
def has_room(mutator: Mutator, start: Address, size: int) -> bool:
    """`start` is the top of the buffer."""
    return start + size <= mutator.limit


@snippet
def take_room(mutator: Mutator, start: Address, size: int, klass: Class) -> Ref:
    mutator.top = start + size
    return _at(start, klass)


@inline
def try_new_object(mutator: Mutator, klass: Class, size: int) -> Ref:
    """`size` is the class's `shape.size`."""
    start = mutator.top
    if unlikely(not has_room(mutator, start, size)):
        return NULL
    return take_room(mutator, start, size, klass)


@inline
def try_new_array(mutator: Mutator, klass: Class, length: int, element_shift: int) -> Ref:
    """`length` is any Java int: a negative one reads as too long."""
    array = try_new_object(mutator, klass, array_size(u32(length) << element_shift))
    if array:
        field_at(i32, array, ARRAY_LENGTH_OFFSET)[0] = length
    return array


@inline
def new_sized(klass: Class, size: int) -> Ref:
    """An object with only its header set. The caller sets whatever records its size before the next safepoint."""
    return try_new_object(current_thread().mutator, klass, size) or _at(allocate_slowly(size), klass)


@inline
def _at(start: Address, klass: Class) -> Ref:
    write_header(start, klass)
    return Ref.at(start)


@inline
def new_object(klass: Class) -> Ref:
    """The class must be initialized, or on its way."""
    return new_sized(klass, klass.shape.size)


@cold
def register_finalizer(instance: Ref) -> None:
    from samovar.vm.interpreter.calls import call

    call(REGISTER_FINALIZER.get(), instance)


def new_array(klass: Class, length: int) -> Ref:
    """`klass` is the array's own class. Raises NegativeArraySizeException too."""
    _check_length(length)
    array = new_sized(klass, size_of_elements(klass.shape, length))
    field_at(i32, array, ARRAY_LENGTH_OFFSET)[0] = length
    return array


def new_multi_array(klass: Class, lengths: Ptr[i32], dimensions: int) -> Ref:
    """As `multianewarray`. The lengths, outermost first, must not lie in the heap."""
    for dimension in range(dimensions):
        _check_length(lengths[dimension])
    array = new_array(klass, lengths[0])
    component = klass.component
    if dimensions > 1 and component is not None:
        for index in range(lengths[0]):
            inner = new_multi_array(component, lengths + 1, dimensions - 1)
            store_element(array, index, inner)
    return array


@inline
def _check_length(length: int) -> None:
    if unlikely(length < 0):
        raise java_error("java/lang/NegativeArraySizeException", f"{length}")
    if unlikely(length > MAX_ARRAY_LENGTH):
        raise out_of_memory("Requested array size exceeds VM limit")


def new_mirror(class_class: Class, static_reference_count: int, size: int) -> Ref:
    """A java.lang.Class object of `size` bytes in all, which never moves. `shapes.Extension` gives its layout."""
    size = align_up(size, OBJECT_ALIGNMENT)
    mirror = _at(allocate_pinned(size), class_class)
    extension = extension_of(mirror)
    extension.size = size
    extension.detail = static_reference_count
    return mirror


def new_stack_chunk(klass: Class, size: int) -> Ref:
    """An object of `size` bytes in all, whose frames lie past `klass.shape.size + EXTENSION_SIZE`."""
    size = align_up(size, OBJECT_ALIGNMENT)
    chunk = new_sized(klass, size)
    extension_of(chunk).size = size
    return chunk
