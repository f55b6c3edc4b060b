"""Reserving the heap, before any thread allocates."""

from __future__ import annotations

from samovar.lowlevel import has_spare_memory, libc, scratch_scope, write_text
from samovar.vm.heap.gang import MAX_WORKERS, WORKER_COUNT, gang
from samovar.vm.heap.sizing import sizing
from samovar.vm.heap.space import reserve_heap
from samovar.vm.heap.usage import log_line
from samovar.vm.heap.young import evacuate_with_gang
from samovar.vm.launch.options import KIB, options


def start_heap() -> None:
    with scratch_scope():
        if not reserve_heap(options.max_heap):
            write_text(libc.STDOUT, "Error occurred during initialization of VM\n")
            write_text(libc.STDOUT, f"Could not reserve enough space for {options.max_heap // KIB}KB object heap\n")
            libc.exit_immediately(1)
        if options.log_gc:
            log_line("Using samovar")
    has_spare_memory()
    sizing.start()
    gang.size = min(WORKER_COUNT.value if WORKER_COUNT.value > 0 else max(options.processors, 1), MAX_WORKERS)
    gang.task = evacuate_with_gang
