"""Native methods that need only what the VM keeps about an object or a thread."""

from samovar.lowlevel import NULL, Ref, i32, libc, noinline, reinterpret, snippet
from samovar.spec.intrinsics import DECLINED
from samovar.vm.heap.access import array_length
from samovar.vm.heap.allocation import try_new_array
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.references import referent_slot
from samovar.vm.launch.clock import clock_nanos
from samovar.vm.linking.classes import Class, class_of, class_of_mirror
from samovar.vm.threads.status import peek_identity_hash
from samovar.vm.threads.thread import Thread
from samovar.vm.threads.virtual import switch_java_thread


@snippet
def assigned_hash(holder: Ref) -> int:
    code = peek_identity_hash(holder)
    return code if code != 0 else DECLINED


@snippet
def nullable_hash(holder: Ref) -> int:
    return assigned_hash(holder) if holder else 0


@snippet
def superclass_mirror(mirror: Ref) -> Ref:
    klass = class_of_mirror(mirror)
    return NULL if klass.superclass is None or klass.is_interface else klass.superclass.mirror


@snippet
def is_hidden_class(mirror: Ref) -> bool:
    return class_of_mirror(mirror).is_hidden


@snippet
def length_of_any_array(array: Ref) -> int:
    return array_length(array) if array and class_of(array).is_array else DECLINED


@snippet
def java_thread(thread: Thread) -> Ref:
    return thread.object


@snippet
def carrier_thread(thread: Thread) -> Ref:
    return thread.carrier


@snippet
def scoped_value_cache(thread: Thread) -> Ref:
    return thread.scoped_value_cache


@snippet
def set_scoped_value_cache(thread: Thread, cache: Ref) -> None:
    thread.scoped_value_cache = cache


@snippet
def set_java_thread(thread: Thread, _carrier: Ref, java_thread: Ref) -> None:
    switch_java_thread(thread, java_thread)


@snippet
def pin_continuation(thread: Thread) -> None:
    if thread.stack.mount is not None:
        thread.stack.mount.pin_count += 1


@snippet
def unpin_continuation(thread: Thread) -> int:
    mount = thread.stack.mount
    if mount is not None:
        if mount.pin_count == 0:
            return DECLINED
        mount.pin_count -= 1
    return 0


@snippet
def refers_to(reference: Ref, candidate: Ref) -> bool:
    return referent_slot(reference.address)[0] == candidate


@snippet
def new_reflected_array(mutator: Mutator, component: Ref, length: i32) -> int:
    array_class = class_of_mirror(component).array_class if component else None
    if array_class is None:
        return DECLINED
    array = try_new_array(mutator, array_class, length, array_class.shape.element_shift)
    return array.bits if array else DECLINED


@noinline
def read_monotonic_clock() -> int:
    return clock_nanos(libc.CLOCK_MONOTONIC)


@snippet
def nano_time() -> int:
    return read_monotonic_clock()


@snippet
def has_finalizer(class_address: int) -> bool:
    return reinterpret(Class, class_address).has_finalizer
