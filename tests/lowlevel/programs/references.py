"""A toy collector that moves every object at every collection, by adding one to each reference in a root frame."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from samovar.lowlevel import NULL, Error, Ref, cold, root_chain, root_slots, safepoint
from tests.lowlevel.programs.numbers import opaque


class Interrupted(Error):
    pass


class Entry(NamedTuple):
    key: Ref
    count: int


@safepoint
def collect() -> int:
    """Return how many references were found."""
    found = 0
    for slot in root_slots(root_chain()):
        if slot[0]:
            slot[0] = Ref.from_bits(slot[0].bits + 1)
            found += 1
    return found


def allocate(bits: int) -> Ref:
    collect()
    return Ref.from_bits(bits)


@cold
def pair_up(first: Ref, second: Ref) -> tuple[int, int]:
    return first.bits, second.bits


def interrupt(held: Ref) -> Ref:
    collect()
    if held:
        raise Interrupted()
    return held


def check_variables_and_temporaries() -> None:
    held = allocate(100)
    entry = Entry(allocate(200), 1)
    assert pair_up(allocate(300), allocate(400)) == (301, 400)
    assert (held.bits, entry.key.bits) == (103, 202)
    assert int(held.address) == 103 * 8 and Ref.at(held.address) == held != NULL


def check_dead_references_have_no_frame() -> None:
    assert Ref.from_bits(opaque(5)).bits == 5
    assert collect() == 0


def check_exceptions_unlink_frames() -> None:
    held = allocate(100)
    action: Callable[[Ref], Ref] = interrupt
    with suppress(Error):
        action(held)
    assert collect() == 1 and held.bits == 102
