"""Which free memory the heap holds on to. The background thread does this work, in whole huge pages.

The first touch of a page can cost more than all that is then done with it, above all in a virtual machine. So the pages
that the next collection will need are touched ahead of time, and spare ones go back only when plainly not needed.
"""

from __future__ import annotations

from samovar.lowlevel import Address, align_down, align_up, libc, reinterpret
from samovar.vm.heap.regions import FREE, REGION_SHIFT, REGION_SIZE, layout
from samovar.vm.heap.space import HUGE_PAGE_SIZE, space

REGIONS_PER_PAGE = HUGE_PAGE_SIZE // REGION_SIZE
MADV_POPULATE_WRITE = 23  # A kernel that lacks it refuses, and the pages are touched when they are used.


def _past_free(count: int) -> int:
    """The index that follows the lowest `count` free regions."""
    with space.lock:
        index = space.lowest_free
        while index < layout.limit and count > 0:
            if layout.states[index] == FREE:
                count -= 1
            index += 1
        return index


def lacks_pages(count: int) -> bool:
    """A quick test of whether `touch_ahead` has work."""
    return not layout.regions[_past_free(count) - 1].is_resident


def _advise(first: int, advice: int) -> None:
    libc.madvise(reinterpret(Address, first << REGION_SHIFT), HUGE_PAGE_SIZE, advice)


def touch_ahead(count: int) -> bool:
    """Bring in one page of the lowest `count` free regions. Returns False if they are all resident."""
    end = _past_free(count)
    for first in range(align_down(space.lowest_free, REGIONS_PER_PAGE), end, REGIONS_PER_PAGE):
        if not layout.regions[first + REGIONS_PER_PAGE - 1].is_resident:
            _advise(first, MADV_POPULATE_WRITE)
            with space.lock:
                for index in range(first, first + REGIONS_PER_PAGE):
                    layout.regions[index].is_resident = True
                layout.high = max(layout.high, first + REGIONS_PER_PAGE)
            return True
    return False


def give_back_memory(kept: int) -> None:
    """Return free memory to the system, but for the lowest `kept` free regions."""
    for first in range(align_up(_past_free(kept), REGIONS_PER_PAGE), layout.high, REGIONS_PER_PAGE):
        with space.lock:
            _give_back_page(first)


def _give_back_page(first: int) -> None:
    end = first + REGIONS_PER_PAGE
    if any(layout.states[index] != FREE for index in range(first, end)):
        return
    if any(layout.regions[index].is_resident for index in range(first, end)):
        _advise(first, libc.MADV_DONTNEED)
        for index in range(first, end):
            layout.regions[index].is_resident = False
            layout.regions[index].is_touched = False
