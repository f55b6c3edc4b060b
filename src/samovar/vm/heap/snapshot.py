"""The log that keeps the marker's snapshot whole: references that were overwritten, or read weakly, since it began."""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Mutex, Ref, Struct, detour, no_safepoint, static, u32
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.regions import is_young

LOG_LENGTH = 1024  # How many references a thread gathers before it hands them over.


class Snapshot(Struct):
    marking: bool  # Changes only while the world is stopped. Each mutator has a copy.
    reads_chunks: bool  # The background thread is marking or sweeping.
    phases: int  # How many markings and sweeps have begun.
    lock: Inline[Mutex]
    logged: Inline[List[u32]]


snapshot = static(Snapshot)


@detour
@no_safepoint
def log_reference(mutator: Mutator, ref: Ref) -> None:
    """Marking begins with no young object, so a young one is outside the snapshot."""
    if ref and not is_young(ref):
        _append_to_log(mutator, ref)


@detour
def _append_to_log(mutator: Mutator, ref: Ref) -> None:
    """Apart, so that the usual case, null, saves no registers."""
    mutator.overwritten.append(ref.bits)
    if len(mutator.overwritten) >= LOG_LENGTH:
        hand_over_log(mutator)


def hand_over_log(mutator: Mutator) -> None:
    with snapshot.lock:
        for bits in mutator.overwritten:
            snapshot.logged.append(bits)
    mutator.overwritten.clear()


def log_shared(ref: Ref) -> None:
    """As `log_reference`, for a caller that has no mutator at hand."""
    if snapshot.marking and ref and not is_young(ref):
        with snapshot.lock:
            snapshot.logged.append(ref.bits)
