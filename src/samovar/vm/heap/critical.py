"""JNI critical sections. The array stays where it is, while collections go on around it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import Address, Ref, u8
from samovar.vm.heap.access import elements
from samovar.vm.threads.safepoints import all_threads
from samovar.vm.threads.thread import current_thread

if TYPE_CHECKING:
    from collections.abc import Iterator


def enter_critical(array: Ref) -> Address:
    """The elements of an array of primitives, which do not move until this thread calls `leave_critical`."""
    current_thread().mutator.critical.append(array.bits)
    return elements(u8, array)


def leave_critical(array: Ref) -> None:
    current_thread().mutator.critical.remove(array.bits)


def critical_arrays() -> Iterator[Address]:
    for thread in all_threads():
        for bits in thread.mutator.critical:
            yield Ref.from_bits(bits).address
