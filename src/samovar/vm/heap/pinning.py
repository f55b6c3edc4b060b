"""Room for small objects that never move: the gaps that dead ones left, or else the end of a pinned region.

Gaps are offered only between a sweep and the next marking, when a new object needs no mark to count as live.
"""

from __future__ import annotations

from samovar.lowlevel import Address, Inline, List, Struct, static
from samovar.vm.heap.objects import extent_at, gap_size, is_gap, write_gap
from samovar.vm.heap.regions import Region

SMALLEST_USEFUL_GAP = 128


class Pinned(Struct):
    """Guarded by the space's lock."""

    region: Region | None  # The one being filled.
    gaps: Inline[List[Address]]

    def take(self, size: int) -> Address:
        """Memory that is not zeroed, or null if it needs another region."""
        for index in reversed(range(len(self.gaps))):
            gap = self.gaps[index]
            left = gap_size(gap) - size
            if left >= 0:
                write_gap(gap, gap + left)
                if left < SMALLEST_USEFUL_GAP:
                    del self.gaps[index]
                return gap + left
        region = self.region
        if region is None or region.end - region.top < size:
            return Address.null()
        region.top += size
        return region.top - size

    def offer_gaps(self, region: Region) -> None:
        at = region.start
        while at < region.sweep_top:
            size = extent_at(at)
            if is_gap(at) and size >= SMALLEST_USEFUL_GAP:
                self.gaps.append(at)
            at += size


pinned = static(Pinned)
