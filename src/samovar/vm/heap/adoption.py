"""Promotion in place. While nearly all that is allocated lasts, the young regions simply become old ones.

Nothing is traced or copied, so what has died stays until the next marking. No candidate may exist, since the pointers
into it would go unrecorded.
"""

from __future__ import annotations

from samovar.lowlevel import prefetch
from samovar.vm.heap.cards import note_object
from samovar.vm.heap.objects import extent_at
from samovar.vm.heap.regions import LARGE, OLD, YOUNG, YOUNG_LARGE, Region, regions_in_use
from samovar.vm.heap.roots import registry
from samovar.vm.heap.space import clean_cards

LOOKAHEAD = 1024


def can_adopt() -> bool:
    """A region that stayed for the sake of a critical array cannot be walked."""
    return not any(region.state == YOUNG and region.holds_critical for region in regions_in_use())


def adopt_young_regions() -> None:
    for region in regions_in_use():
        if region.state == YOUNG:
            _note_objects(region)
            region.become(OLD)
        elif region.state == YOUNG_LARGE:
            region.become(LARGE)
        clean_cards(region.start, max(region.top, region.end))
    registry.forget_young()


def _note_objects(region: Region) -> None:
    at = region.start
    while at < region.top:
        prefetch(at + LOOKAHEAD)
        size = extent_at(at)
        note_object(at, size)
        at += size
