"""Root frames: where compiled functions keep the references that are live while the collector can run.

Each thread has a chain of them, innermost first. The compiler emits the code that links and unlinks a frame.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from samovar.lowlevel.markers import inline
from samovar.lowlevel.pointers import Address, Ptr, Ref, address_of, reinterpret
from samovar.lowlevel.scalars import u32
from samovar.lowlevel.structs import Length, Struct, thread_local


class RootFrame(Struct):
    previous: RootFrame | None
    count: u32
    slots: Annotated[Ptr[Ref], Length(0)]


innermost_frame = thread_local(Address)


@inline
def root_chain() -> Ptr[Address]:
    """Return the address of the word that points to this thread's innermost root frame."""
    return address_of(innermost_frame.value)


def root_slots(chain: Ptr[Address]) -> Iterator[Ptr[Ref]]:
    """Visit the slots of a stopped thread's root frames, or of this thread's. A slot may hold NULL."""
    frame = reinterpret(RootFrame | None, chain[0])
    while frame is not None:
        for index in range(frame.count):
            yield frame.slots + index
        frame = frame.previous
