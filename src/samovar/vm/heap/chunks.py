"""The barriers for stack chunks, whose frozen frames are overwritten in place with no barrier on each slot.

While the background thread marks or sweeps, it may read an old chunk's frames only by *claiming* them, once in each
phase. A thread that is about to change them claims them first, and does the phase's work for that chunk itself.
"""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, Ref, address_of, cold, inline, libc, u32, unlikely
from samovar.vm.heap.access import after_field_store
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.objects import extension_at, frame_slots, kept_by_frames, shape_at
from samovar.vm.heap.regions import is_young
from samovar.vm.heap.snapshot import log_reference, snapshot


@inline
def before_chunk_change(mutator: Mutator, chunk: Ref) -> None:
    if unlikely(snapshot.reads_chunks) and not is_young(chunk):
        _take_from_background(mutator, chunk)


@inline
def after_chunk_store(mutator: Mutator, chunk: Ref) -> None:
    after_field_store(mutator, chunk)


@cold
def _take_from_background(mutator: Mutator, chunk: Ref) -> None:
    if claim_frames(chunk.address):
        if mutator.marking:
            for slot in frame_slots(chunk.address):
                log_reference(mutator, slot[0])
            for kept in kept_by_frames(chunk.address):
                log_reference(mutator, kept)
        else:
            after_chunk_store(mutator, chunk)
        finish_frames(chunk.address)
    while _claim_of(chunk.address).load_acquire() == _claimed():
        libc.sched_yield()


@inline
def _claim_of(chunk: Address) -> Ptr[u32]:
    """It holds `_claimed()` while the frames are being read, and one more afterwards."""
    return address_of(extension_at(chunk, shape_at(chunk)).detail)


@inline
def _claimed() -> int:
    return u32(2 * snapshot.phases)


def claim_frames(chunk: Address) -> bool:
    claim = _claim_of(chunk)
    seen = claim.load_acquire()
    return seen & ~1 != _claimed() and claim.compare_exchange(seen, _claimed()) == seen


def finish_frames(chunk: Address) -> None:
    _claim_of(chunk).store_release(_claimed() + 1)
