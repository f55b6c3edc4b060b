"""What the heap reports: its sizes in bytes, its counters, and the lines of -Xlog:gc."""

from __future__ import annotations

from samovar.lowlevel import scratch_scope
from samovar.vm.heap.buffers import ALLOCATED_BY_ENDED
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.regions import REGION_SIZE, YOUNG, regions_in_use
from samovar.vm.heap.sizing import sizing
from samovar.vm.heap.space import space
from samovar.vm.launch.clock import NANOS_PER_MILLI, uptime_nanos
from samovar.vm.launch.logs import outputs, write_log
from samovar.vm.launch.options import MIB, options
from samovar.vm.launch.statistics import counter
from samovar.vm.threads.safepoints import all_threads, world

YOUNG_COUNT = counter("heap", "young_collections")
YOUNG_NANOS = counter("heap", "young_nanos")
MIXED_COUNT = counter("heap", "mixed_collections")  # These count as young ones too.
ADOPTION_COUNT = counter("heap", "promotions_in_place")  # And so do these.
REMARK_COUNT = counter("heap", "concurrent_cycles")
REMARK_NANOS = counter("heap", "remark_nanos")
FULL_COUNT = counter("heap", "full_collections")
FULL_NANOS = counter("heap", "full_nanos")
LONGEST_PAUSE = counter("heap", "longest_pause_nanos")
PEAK_BYTES = counter("heap", "peak_bytes")


def max_bytes() -> int:
    return sizing.max_regions * REGION_SIZE


def committed_bytes() -> int:
    return max(sizing.capacity, min(space.used, sizing.max_regions)) * REGION_SIZE


def used_bytes() -> int:
    """With the threads' buffers, used or not."""
    young, old = generation_bytes()
    return min(young + old, committed_bytes())


def generation_bytes() -> tuple[int, int]:
    """The young, then the old."""
    young = old = 0
    with space.lock:
        for region in regions_in_use():
            if region.state >= YOUNG:
                young += region.used
            else:
                old += region.used
    return young, old


def allocated_bytes(mutator: Mutator) -> int:
    """All that a thread has ever allocated."""
    return mutator.allocated - (mutator.end - mutator.top)


def total_allocated_bytes() -> int:
    with world.lock:
        total = ALLOCATED_BY_ENDED.value
        for thread in all_threads():
            total += allocated_bytes(thread.mutator)
    return total


def log_pause(kind: str, regions_before: int, nanos: int) -> None:
    LONGEST_PAUSE.set(max(LONGEST_PAUSE.value, nanos))
    PEAK_BYTES.set(space.peak_used * REGION_SIZE)
    if options.log_gc:
        with scratch_scope():
            before = regions_before * REGION_SIZE // MIB
            sizes = f"{before}M->{space.used * REGION_SIZE // MIB}M({committed_bytes() // MIB}M)"
            log_line(f"GC({sizing.collections}) Pause {kind} {sizes} {thousandths(nanos // 1000)}ms")


def log_cycle(number: int, nanos: int) -> None:
    if options.log_gc:
        with scratch_scope():
            log_line(f"GC({number}) Concurrent Mark Cycle {thousandths(nanos // 1000)}ms")


def log_line(text: str) -> None:
    write_log(outputs.gc, f"[{thousandths(uptime_nanos() // NANOS_PER_MILLI)}s][info][gc] {text}\n")


def thousandths(count: int) -> str:
    digits = f"{1000 + count % 1000}"
    return f"{count // 1000}.{digits[1:]}"
