"""The class library's natives for the heap's size, reference objects, finalizers and interned strings."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, futex_wait
from samovar.vm.heap.access import keep_alive
from samovar.vm.heap.collector import collect_everything, history
from samovar.vm.heap.references import pending, referent_slot
from samovar.vm.heap.strings import intern_string
from samovar.vm.heap.usage import committed_bytes, max_bytes, used_bytes
from samovar.vm.launch.clock import NANOS_PER_MILLI, monotonic_nanos
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.launch.statistics import counter
from samovar.vm.natives.entry import jvm_entry, jvm_leaf, native
from samovar.vm.threads.safepoints import blocked
from samovar.vm.threads.thread import current_thread

IGNORE_EXPLICIT = flag("DisableExplicitGC", False, "Make System.gc() do nothing.")
FINALIZED = counter("heap", "finalized_objects")


@jvm_entry("JVM_GC", env=False)
def collect_on_request() -> None:
    if not IGNORE_EXPLICIT.value:
        collect_everything()


@jvm_entry("JVM_TotalMemory", env=False)
def total_memory() -> int:
    return committed_bytes()


@jvm_entry("JVM_FreeMemory", env=False)
def free_memory() -> int:
    return max(committed_bytes() - used_bytes(), 0)


@jvm_leaf("JVM_MaxMemory")
def max_memory() -> int:
    return max_bytes()


@jvm_leaf("JVM_MaxObjectInspectionAge")
def millis_since_full_collection() -> int:
    return (monotonic_nanos() - max(history.last_full_end, options.start_nanos)) // NANOS_PER_MILLI


@native("java/lang/String", "intern", "()Ljava/lang/String;")
def intern(string: Ref) -> Ref:
    return intern_string(string)


@native("java/lang/ref/Reference", "getAndClearReferencePendingList", "()Ljava/lang/ref/Reference;")
def take_pending_references() -> Ref:
    head = pending.head
    pending.head = NULL
    return head


@native("java/lang/ref/Reference", "hasReferencePendingList", "()Z")
def has_pending_references() -> bool:
    return bool(pending.head)


@native("java/lang/ref/Reference", "waitForReferencePendingList", "()V")
def await_pending_references() -> None:
    while not pending.head:
        additions = pending.additions.load_acquire()
        with blocked():
            futex_wait(pending.additions, additions)


@native("java/lang/ref/Reference", "get0", "()Ljava/lang/Object;")
def get_referent(reference: Ref) -> Ref:
    """Later updates of JDK 25 call this where earlier ones read the field."""
    referent = referent_slot(reference.address)[0]
    keep_alive(current_thread().mutator, referent)
    return referent


@native("java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z")
@native("java/lang/ref/PhantomReference", "refersTo0", "(Ljava/lang/Object;)Z")
def refers_to(reference: Ref, candidate: Ref) -> bool:
    return referent_slot(reference.address)[0] == candidate


@native("java/lang/ref/Reference", "clear0", "()V")
@native("java/lang/ref/PhantomReference", "clear0", "()V")
def clear_reference(reference: Ref) -> None:
    """With no barrier, which would keep the referent alive."""
    referent_slot(reference.address)[0] = NULL


@native("java/lang/ref/Finalizer", "isFinalizationEnabled", "()Z")
def is_finalization_enabled() -> bool:
    return options.finalization_enabled


@native("java/lang/ref/Finalizer", "reportComplete", "(Ljava/lang/Object;)V")
def count_finalized(_finalized: Ref) -> None:
    FINALIZED.add()
