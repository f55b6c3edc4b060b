"""A Throwable's record of the stack, which becomes StackTraceElements only if someone looks.

It is an Object[]. The first element is a long[] with a method's address and a bci for each frame, and the others are
mirrors that keep those methods from being unloaded.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Ref, Span, copy_bytes, i32, inline, reinterpret, scratch_array, size_of, u16, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.code.frames import Position
from samovar.vm.exceptions import java_error, null_pointer
from samovar.vm.heap.access import array_length, elements, load_element, store_element
from samovar.vm.heap.allocation import new_array, new_object
from samovar.vm.heap.strings import intern_text
from samovar.vm.interpreter.walk import activations_of, java_frames
from samovar.vm.launch.flags import flag
from samovar.vm.linking.arrays import array_class_of, primitive_array_class
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.common import CLASS_LOADER, THROWABLE
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loaders import loader_object
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.natives.entry import native
from samovar.vm.threads.thread import current_thread

MAX_DEPTH = flag("MaxJavaStackTraceDepth", 1024, "The most frames that an exception's stack trace holds.")
SHOW_CARRIER = flag("ShowCarrierFrames", False, "End a virtual thread's exceptions with the frames of its carrier.")
SHOW_HIDDEN = flag("ShowHiddenFrames", False, "Show the frames of lambda forms and the like in stack traces.")

STRING = "Ljava/lang/String;"
OBJECT_ARRAY = KnownClass("[Ljava/lang/Object;")
BACKTRACE = THROWABLE.field("backtrace", "Ljava/lang/Object;")
DEPTH = THROWABLE.field("depth", "I")
ELEMENT = KnownClass("java/lang/StackTraceElement")
ELEMENT_MIRROR = ELEMENT.field("declaringClassObject", "Ljava/lang/Class;")
ELEMENT_LOADER = ELEMENT.field("classLoaderName", STRING)
ELEMENT_MODULE = ELEMENT.field("moduleName", STRING)
ELEMENT_VERSION = ELEMENT.field("moduleVersion", STRING)
ELEMENT_CLASS = ELEMENT.field("declaringClass", STRING)
ELEMENT_METHOD = ELEMENT.field("methodName", STRING)
ELEMENT_FILE = ELEMENT.field("fileName", STRING)
ELEMENT_LINE = ELEMENT.field("lineNumber", "I")
LOADER_NAME = CLASS_LOADER.field("name", STRING)
FILL_IN_STACK_TRACE = known_symbol("fillInStackTrace")

BELOW_HIDDEN_TOP = 1 << 16  # Marks a first frame that did not throw: a hidden one above it did.


@inline
def packed(position: Position) -> u64:
    return reinterpret(u64, position.method) << 32 | u64(position.bci)


@inline
def unpacked(entry: u64) -> Position:
    return Position(reinterpret(Method, entry >> 32), u16(entry))


@inline
def is_shown(method: Method) -> bool:
    return not method.has(Trait.HIDDEN) or SHOW_HIDDEN.value


def _own_frames() -> Iterator[Position]:
    thread = current_thread()
    yield from java_frames(thread)
    if SHOW_CARRIER.value and thread.object != thread.carrier:
        for activation in activations_of(thread, thread.carrier):
            yield from activation.positions()


def _thrower_frames(thrown: Class, limit: int) -> Iterator[u64]:
    """The current thread's frames, less those that are constructing the exception."""
    count = 0
    is_constructing = True
    mark = 0
    for frame in _own_frames():
        method = frame.method
        if is_constructing:
            if (method.name is FILL_IN_STACK_TRACE or method.is_constructor) and is_subtype(thrown, method.holder):
                continue
            is_constructing = False
        if count == limit:
            break
        if is_shown(method):
            yield packed(frame) | u64(mark)
            count += 1
            mark = 0
        elif count == 0:
            mark = BELOW_HIDDEN_TOP


def _holders(entries: Span[u64]) -> Iterator[Class]:
    """Enough of the frames' classes to keep them all loaded."""
    previous: Class | None = None
    for entry in entries:
        holder = unpacked(entry).method.holder
        if holder.is_hidden or not (
            holder.loader.is_boot or (previous is not None and holder.loader is previous.loader)
        ):
            yield holder
            previous = None if holder.is_hidden else holder


def _attach(throwable: Ref, frame_count: int, holder_count: int) -> None:
    backtrace = new_array(OBJECT_ARRAY.get(), 1 + holder_count)
    entries = new_array(primitive_array_class(Kind.LONG), frame_count)
    store_element(backtrace, 0, entries)
    BACKTRACE.set(throwable, backtrace)


def _record(throwable: Ref, entries: Span[u64]) -> None:
    backtrace = BACKTRACE.get(throwable)
    copy_bytes(elements(u64, load_element(backtrace, 0)), entries.start, len(entries) * size_of(u64))
    position = 1
    for holder in _holders(entries):
        store_element(backtrace, position, holder.mirror)
        position += 1
    DEPTH.set(throwable, len(entries))


def _capture(throwable: Ref, limit: int) -> Span[u64]:
    """In scratch memory. The frames are still on the stack, so their classes are alive."""
    capacity = min(limit, 64)
    entries = scratch_array(u64, capacity)
    count = 0
    for entry in _thrower_frames(class_of(throwable), limit):
        if count == capacity:
            capacity *= 4
            grown = scratch_array(u64, capacity)
            copy_bytes(grown, entries, count * size_of(u64))
            entries = grown
        entries[count] = entry
        count += 1
    return Span[u64](entries, count)


def depth_limit() -> int:
    return MAX_DEPTH.value if MAX_DEPTH.value > 0 else 1 << 30


def fill_backtrace(throwable: Ref) -> None:
    entries = _capture(throwable, depth_limit())
    holder_count = 0
    for _ in _holders(entries):
        holder_count += 1
    _attach(throwable, len(entries), holder_count)
    _record(throwable, entries)


def reserve_backtrace(throwable: Ref, depth: int) -> None:
    _attach(throwable, depth, depth)


def fill_in_place(throwable: Ref) -> None:
    """Fill the room that `reserve_backtrace` made. This allocates nothing in the heap."""
    _record(throwable, _capture(throwable, array_length(load_element(BACKTRACE.get(throwable), 0))))


def recorded_frames(throwable: Ref) -> Iterator[Position]:
    for depth in range(DEPTH.get(throwable) if BACKTRACE.get(throwable) else 0):
        yield unpacked(elements(u64, load_element(BACKTRACE.get(throwable), 0))[depth])


def throw_site(throwable: Ref) -> u64:
    """Where the exception was made, packed; or zero if that is not known."""
    if not BACKTRACE.get(throwable) or DEPTH.get(throwable) == 0:
        return u64(0)
    entry = elements(u64, load_element(BACKTRACE.get(throwable), 0))[0]
    return u64(0) if entry & BELOW_HIDDEN_TOP else entry


def describe(element: Ref, position: Position) -> None:
    """Fill in a StackTraceElement."""
    holder = position.method.holder
    ELEMENT_MIRROR.set(element, holder.mirror)
    ELEMENT_CLASS.set(element, intern_text(f"{holder}"))
    ELEMENT_METHOD.set(element, intern_text(position.method.name.text))
    ELEMENT_LINE.set(element, position.method.line_number(position.bci))
    if not holder.loader.is_boot:
        ELEMENT_LOADER.set(element, LOADER_NAME.get(loader_object(holder.loader)))
    if (module_name := holder.module.name) is not None:
        ELEMENT_MODULE.set(element, intern_text(module_name.text))
    if (version := holder.module.version) is not None:
        ELEMENT_VERSION.set(element, intern_text(version.text))
    if (source_file := holder.file.source_file) is not None:
        ELEMENT_FILE.set(element, intern_text(source_file.text))


def new_elements(entries: Span[u64]) -> Ref:
    """A StackTraceElement[]. The entries must not lie in the heap."""
    trace = new_array(array_class_of(ELEMENT.initialized()), len(entries))
    for position, entry in enumerate(entries):
        element = new_object(ELEMENT.get())
        describe(element, unpacked(entry))
        store_element(trace, position, element)
    return trace


@native("java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;")
def fill_in_stack_trace(throwable: Ref, _unused: i32) -> Ref:
    fill_backtrace(throwable)
    return throwable


@native("java/lang/StackTraceElement", "initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V")
def init_stack_trace_elements(trace: Ref, backtrace: Ref, depth: i32) -> None:
    if not trace or not backtrace:
        raise null_pointer()
    if array_length(trace) != depth or depth > array_length(load_element(backtrace, 0)):
        raise java_error("java/lang/IndexOutOfBoundsException")
    for position in range(depth):
        describe(load_element(trace, position), unpacked(elements(u64, load_element(backtrace, 0))[position]))
