"""What the interpreter saw at each site of a method. The counts lie in the translated code, and may be racy."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, Annotated

from samovar.lowlevel import Inline, Length, Ptr, Span, Struct, i32, inline, likely, reinterpret, u16, u32

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method
    from samovar.vm.linking.classes import Class

TYPE_ROWS = 4
FEWEST_ARRIVALS = 64  # Before then a loop's profile says too little to compile from.


class TypeProfile(Struct):
    """The first few classes seen at a site."""

    class_addresses: Annotated[Ptr[u32], Length(TYPE_ROWS)]  # Zero in a free row.
    counts: Annotated[Ptr[u32], Length(TYPE_ROWS)]
    others: u32
    nulls: u32

    @inline
    def record(self, klass: Class) -> None:
        address = reinterpret(int, klass)
        if likely(self.class_addresses[0] == address):
            self.counts[0] += 1
            return
        for row in range(TYPE_ROWS):
            if self.class_addresses[row] == 0:
                self.class_addresses[row] = address
            if self.class_addresses[row] == address:
                self.counts[row] += 1
                return
        self.others += 1


class SiteKind(IntEnum):
    """What a site's `counts` mean."""

    BRANCH = 0  # Not taken, taken.
    SWITCH = 1  # The default, then each case in the bytecode's order.
    CALL = 2  # Calls: invokestatic, invokespecial, invokedynamic.
    TYPES = 3  # See `types`: a call's receiver; what is cast, tested or stored; the flat arrays that aaload read.
    LOOP = 4  # Arrivals at a loop's header. Another site may share its bci.
    HANDLER = 5  # Exceptions caught; the bci is the handler's. Another site may share it.


class Site(Struct):
    counts: Ptr[u32]
    length: u16
    bci: u16
    kind: SiteKind

    @property
    def types(self) -> TypeProfile:
        return reinterpret(TypeProfile, self.counts)


def profiled_sites(method: Method) -> Span[Inline[Site]]:
    """The reachable sites, in no order; none if the method was never interpreted."""
    translation = method.execution.translation
    if translation is None:
        return Span[Inline[Site]](Ptr[Inline[Site]].null(), 0)
    return translation.sites.span


def hasten_loops(method: Method) -> None:
    """Make each of the method's loops look for compiled code, or ask for it, when it next goes round."""
    for site in profiled_sites(method):
        if site.kind == SiteKind.LOOP:
            arrivals, next_request = site.counts, site.counts + 1
            if i32(next_request[0] - arrivals[0]) > 1:
                next_request[0] = max(arrivals[0] + 1, FEWEST_ARRIVALS)
