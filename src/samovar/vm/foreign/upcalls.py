"""Calls from C to a method handle. A thread that Java does not know is attached as a daemon, until it ends."""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    CFunction,
    Inline,
    Mutex,
    Ptr,
    Ref,
    Span,
    Struct,
    address_of,
    c_callable,
    copy_bytes,
    extern,
    i32,
    local_array,
    new,
    panic,
    reinterpret,
    size_of,
    static,
    u32,
    u64,
)
from samovar.targets.foreign import Registers
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.foreign.moves import ABI_TYPE, STORAGE_TYPE, Move, Moves, Place, buffered_results
from samovar.vm.foreign.stubs import ROUTINES, new_stub, release_stub
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.interpreter.calls import call_buffered
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.handles import form_target
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.entry import native
from samovar.vm.natives.jni.invocation import (
    attach_java_thread,
    attached_thread,
    detach_current_thread,
    java_vm,
)
from samovar.vm.natives.jni.registry import JNI_OK
from samovar.vm.threads.safepoints import resume_running, stop_running
from samovar.vm.threads.thread import Activity, current_thread
from samovar.vm.values import word_of

LINKER = "jdk/internal/foreign/abi/UpcallLinker"
STUBS = "jdk/internal/foreign/abi/UpcallStubs"
CONVENTION = KnownClass(f"{LINKER}$CallRegs")
ARGUMENT_STORAGE = CONVENTION.field("argRegs", f"[{STORAGE_TYPE}")
RESULT_STORAGE = CONVENTION.field("retRegs", f"[{STORAGE_TYPE}")
HANDLE_TYPE = KnownClass("java/lang/invoke/MethodHandle").field("type", "Ljava/lang/invoke/MethodType;")

MOST_RESULTS = 4
RESULT_BUFFER_WORDS = 2 * MOST_RESULTS


class Upcall(Moves):
    handle: Root


class Prefix(Struct):
    """What the target's routine finds before itself."""

    upcall: Upcall
    receiver: CFunction[[Upcall, Registers], None]


class Guests(Struct):
    """The threads that upcalls have attached."""

    lock: Inline[Mutex]
    has_key: bool
    key: u32  # Its destructor detaches them.


guests = static(Guests)


@extern
def pthread_key_create(key: Ptr[u32], destructor: CFunction[[Address], None]) -> i32: ...  # type: ignore[empty-body]


@extern
def pthread_setspecific(key: u32, value: Address) -> i32: ...  # type: ignore[empty-body]


def prefix_of(stub: Address) -> Prefix:
    return reinterpret(Prefix, stub - size_of(Prefix))


@native(LINKER, "makeUpcallStub", f"(Ljava/lang/invoke/MethodHandle;{ABI_TYPE}L{LINKER}$CallRegs;ZJ)J")
def make_upcall(handle: Ref, abi: Ref, convention: Ref, _is_buffered: bool, _buffer_size: int) -> Address:
    """Null means that there is no memory."""
    stub = new_stub(ROUTINES.upcall)
    if stub:
        upcall = new(Upcall, handle=global_roots.add(handle))
        upcall.describe(abi, HANDLE_TYPE.get(handle), ARGUMENT_STORAGE.get(convention), RESULT_STORAGE.get(convention))
        prefix_of(stub).upcall = upcall
        prefix_of(stub).receiver = receive
    return stub


@native(STUBS, "freeUpcallStub0", "(J)Z")
def free_upcall(stub: Address) -> bool:
    upcall = prefix_of(stub).upcall
    upcall.handle.release()
    upcall.release()
    release_stub(stub)
    return True


@native(LINKER, "registerNatives", "()V")
@native(STUBS, "registerNatives", "()V")
def register_natives() -> None:
    """The methods above are bound by name."""


@c_callable
def receive(upcall: Upcall, registers: Registers) -> None:
    if (thread := attached_thread()) is None:
        attach_guest()
    else:
        resume_running(thread)
    try:
        run_handle(upcall, registers)
    except Thrown:
        # The library's own handler ends the process, so this is one that it could not catch.
        panic(f"an upcall threw {class_of(take_exception())}")
    stop_running(current_thread(), Activity.NATIVE)


def run_handle(upcall: Upcall, registers: Registers) -> None:
    """The handle may close the arena that owns this upcall, so nothing of that is read afterwards."""
    thread = current_thread()
    words = thread.stack.arguments
    buffer = reinterpret(Address, local_array(u64, RESULT_BUFFER_WORDS))
    for position, move in enumerate(upcall.arguments):
        words[1 + position] = reinterpret(u64, buffer) if move.place == Place.RESULT_BUFFER else move.read(registers)
    results = local_array(Inline[Move], MOST_RESULTS)
    count = len(upcall.results)
    for position, move in enumerate(upcall.results):
        copy_bytes(results + position, move, size_of(Move))
    handle = upcall.handle.get()
    words[0] = word_of(handle)
    result = call_buffered(thread, form_target(handle))
    if count == 1:
        results[0].write(registers, result)
    else:
        for move, slot in buffered_results(Span[Inline[Move]](results, count), buffer):
            move.write(registers, slot[0])


def attach_guest() -> None:
    if attach_java_thread("", u64(0), True) != JNI_OK:
        panic("an upcall could not attach its thread")
    with guests.lock:
        if not guests.has_key:
            guests.has_key = pthread_key_create(address_of(guests.key), detach_guest) == 0
    if guests.has_key:
        pthread_setspecific(guests.key, reinterpret(Address, current_thread()))


@c_callable
def detach_guest(_thread: Address) -> None:
    detach_current_thread(java_vm)
