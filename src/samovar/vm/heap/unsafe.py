"""What jdk.internal.misc.Unsafe asks about classes and the machine, and the closing of shared memory segments."""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    List,
    Ptr,
    Ref,
    Span,
    copy_bytes,
    extern,
    i32,
    libc,
    local,
    scratch_array,
    size_of,
    target,
    u8,
)
from samovar.spec.layout import ARRAY_BASE_OFFSET
from samovar.targets import machine
from samovar.vm.classfile.members import Field, Trait
from samovar.vm.classfile.symbols import intern, lookup
from samovar.vm.exceptions import java_error, null_pointer, throw
from samovar.vm.heap.access import array_length, elements
from samovar.vm.heap.allocation import new_object
from samovar.vm.heap.shapes import Form
from samovar.vm.heap.strings import string_text
from samovar.vm.heap.unsafe_access import OBJECT, UNSAFE
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.linking.classes import Class
from samovar.vm.linking.definition import define_class
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loaders import loader_of
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.members import field_of_reflected
from samovar.vm.threads.safepoints import all_threads, blocked, stopped_world
from samovar.vm.threads.thread import Thread

CLASS = "Ljava/lang/Class;"
FIELD = "Ljava/lang/reflect/Field;"
STRING = "Ljava/lang/String;"
SCOPED_ACCESS = "jdk/internal/misc/ScopedMemoryAccess"

CONSTANTS = KnownClass("jdk/internal/misc/UnsafeConstants")
ADDRESS_SIZE = CONSTANTS.field("ADDRESS_SIZE0", "I")
PAGE_SIZE = CONSTANTS.field("PAGE_SIZE", "I")
BIG_ENDIAN = CONSTANTS.field("BIG_ENDIAN", "Z")
UNALIGNED_ACCESS = CONSTANTS.field("UNALIGNED_ACCESS", "Z")

SCOPED_ACCESS_DEPTH = 12  # A scoped access calls no deeper than this.
SCOPED_ACCESS_WAIT_MICROS = 20


@extern
def getloadavg(averages: Ptr[float], count: i32) -> i32: ...  # type: ignore[empty-body]


def set_unsafe_constants() -> None:
    """The class's initializer sets them to zero, so this follows it. The cache line's size stays zero: no writeback."""
    mirror = CONSTANTS.initialized().mirror
    ADDRESS_SIZE.set(mirror, size_of(Address))
    PAGE_SIZE.set(mirror, libc.sysconf(libc.SC_PAGESIZE))
    BIG_ENDIAN.set(mirror, target().is_big_endian)
    UNALIGNED_ACCESS.set(mirror, machine().allows_unaligned_access)


@native(UNSAFE, "registerNatives", "()V")
@native(SCOPED_ACCESS, "registerNatives", "()V")
def register_natives() -> None:
    """They are all built in."""


@native(UNSAFE, "allocateInstance", f"({CLASS}){OBJECT}")
def allocate_instance(_unsafe: Ref, klass: Class) -> Ref:
    if klass.is_abstract or klass.is_interface:
        raise java_error("java/lang/InstantiationException", "" if klass.is_primitive else f"{klass}")
    if klass.shape.form > Form.PHANTOM:
        raise java_error("java/lang/IllegalAccessException", f"{klass}")
    initialize(klass)
    return new_object(klass)


@native(UNSAFE, "throwException", "(Ljava/lang/Throwable;)V")
def throw_exception(_unsafe: Ref, exception: Ref) -> None:
    if not exception:
        raise null_pointer()
    raise throw(exception)


@native(UNSAFE, "defineClass0", f"({STRING}[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;){CLASS}")
def define_unchecked(_unsafe: Ref, name: Ref, content: Ref, start: i32, size: i32, loader: Ref, domain: Ref) -> Class:
    if start < 0 or size < 0 or start + size > array_length(content):
        raise java_error("java/lang/ArrayIndexOutOfBoundsException")
    copy = scratch_array(u8, size)
    copy_bytes(copy, elements(u8, content) + start, size)
    symbol = intern(string_text(name).replace(".", "/")) if name else None
    return define_class(symbol, loader_of(loader), Span[u8](copy, size), domain, "")


def _reflected_field(reflected: Ref, is_static: bool) -> Field:
    field = field_of_reflected(reflected)
    if field.is_static != is_static:
        raise java_error("java/lang/IllegalArgumentException")
    return field


@native(UNSAFE, "objectFieldOffset0", f"({FIELD})J")
def instance_field_offset(_unsafe: Ref, reflected: Ref) -> int:
    return _reflected_field(reflected, is_static=False).offset


@native(UNSAFE, "objectFieldOffset1", f"({CLASS}{STRING})J")
def named_field_offset(_unsafe: Ref, klass: Class, name: Ref) -> int:
    symbol = lookup(string_text(name))
    for field in klass.fields:
        if field.name is symbol:
            return field.offset
    raise java_error("java/lang/InternalError", string_text(name))


@native(UNSAFE, "staticFieldOffset0", f"({FIELD})J")
def static_field_offset(_unsafe: Ref, reflected: Ref) -> int:
    return _reflected_field(reflected, is_static=True).offset


@native(UNSAFE, "staticFieldBase0", f"({FIELD}){OBJECT}")
def static_field_base(_unsafe: Ref, reflected: Ref) -> Class:
    return _reflected_field(reflected, is_static=True).holder


@native(UNSAFE, "shouldBeInitialized0", f"({CLASS})Z")
def should_be_initialized(_unsafe: Ref, klass: Class) -> bool:
    return not klass.is_initialized


@native(UNSAFE, "ensureClassInitialized0", f"({CLASS})V")
def ensure_initialized(_unsafe: Ref, klass: Class) -> None:
    initialize(klass)


def _require_array(klass: Class) -> None:
    if not klass.is_array:
        raise java_error("java/lang/IllegalArgumentException", "not an array class")


@native(UNSAFE, "arrayBaseOffset0", f"({CLASS})I")
def array_base_offset(_unsafe: Ref, klass: Class) -> int:
    _require_array(klass)
    return ARRAY_BASE_OFFSET


@native(UNSAFE, "arrayIndexScale0", f"({CLASS})I")
def array_index_scale(_unsafe: Ref, klass: Class) -> int:
    _require_array(klass)
    return 1 << klass.element_shift


@native(UNSAFE, "getLoadAverage0", "([DI)I")
def load_average(_unsafe: Ref, averages: Ref, count: i32) -> int:
    """The caller has checked the count."""
    return getloadavg(elements(float, averages), count)


@native(SCOPED_ACCESS, "closeScope0", f"(Ljdk/internal/foreign/MemorySessionImpl;L{SCOPED_ACCESS}$ScopedAccessError;)V")
def close_scope(_access: Ref, _session: Ref, _error: Ref) -> None:
    """The session already reads as closed. Wait for the accesses that may have checked it before it did."""
    with local(List[Thread]) as accessing:
        with stopped_world():
            for thread in all_threads():
                if _is_accessing(thread):
                    accessing.append(thread)
        while len(accessing) > 0:
            with blocked():
                libc.usleep(SCOPED_ACCESS_WAIT_MICROS)
            _drop_finished(accessing)


def _drop_finished(accessing: List[Thread]) -> None:
    """A listed thread may have ended, so look at those that exist."""
    with stopped_world():
        kept = 0
        for thread in all_threads():
            index = accessing.find(thread)
            if index >= 0 and _is_accessing(thread):
                accessing[index] = accessing[kept]
                accessing[kept] = thread
                kept += 1
        accessing.length = kept


def _is_accessing(thread: Thread) -> bool:
    for depth, frame in enumerate(java_frames(thread)):
        if frame.method.traits & Trait.SCOPED:
            return True
        if depth == SCOPED_ACCESS_DEPTH:
            break
    return False
