"""Compiled frames: finding the site that each one waits at, its references, and the methods inlined in it.

A frame is known by its stack pointer and the address that it will be returned to, its *pc*. Nothing else is needed, so
a frame can be walked wherever it has been copied.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from samovar.lowlevel import Address, Ptr, Ref, cold, inline, likely, reinterpret, unlikely
from samovar.spec.blob import NO_SCOPE, SLOT_BIAS, SLOT_UNIT, Site
from samovar.targets import code_generation
from samovar.vm.classfile.members import Method
from samovar.vm.code.cache import cache, is_compiled
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.launch.statistics import STATS_FILE, Counter, counter

GENERATION = code_generation()
NOP = GENERATION.nop

LOOKUP_SUCCESS = counter("post_call_nop", "lookup_success")
LOOKUP_FAILURE = counter("post_call_nop", "lookup_failure")
DECODE_SUCCESS = counter("post_call_nop", "decode_success")
DECODE_FAILURE = counter("post_call_nop", "decode_failure")


class Position(NamedTuple):
    method: Method
    bci: int


class CompiledFrame(NamedTuple):
    stack_pointer: Address
    code: CompiledCode
    site: Site

    @property
    def pc(self) -> Address:
        return self.code.image + self.site.return_offset

    @property
    def caller_stack_pointer(self) -> Address:
        return self.stack_pointer + self.code.frame_size

    @property
    def caller_pc(self) -> Address:
        return pc_slot(self.caller_stack_pointer)[0]

    def slot(self, index: int) -> Address:
        return self.stack_pointer + (index * SLOT_UNIT - SLOT_BIAS)

    def reference_slots(self) -> Iterator[Ptr[Ref]]:
        for index in self.code.cell_list(self.site.references):
            yield reinterpret(Ptr[Ref], self.slot(index))

    def scopes(self) -> Iterator[Position]:
        """Innermost first."""
        index: int = self.site.scope
        while index != NO_SCOPE:
            scope = self.code.scopes[index]
            yield Position(reinterpret(Method, int(self.code.names[scope.method])), scope.bci)
            index = scope.caller


@inline
def pc_slot(stack_pointer: Address) -> Ptr[Address]:
    """Where the compiled callee of the frame at this stack pointer keeps its return address."""
    return reinterpret(Ptr[Address], stack_pointer - GENERATION.return_address_depth)


def compiled_frames(stack_pointer: Address, pc: Address) -> Iterator[CompiledFrame]:
    """A run of frames from its top. It ends at the first pc outside the code cache."""
    while is_compiled(pc):
        frame = frame_at(stack_pointer, pc)
        yield frame
        stack_pointer = frame.caller_stack_pointer
        pc = frame.caller_pc


@inline
def frame_at(stack_pointer: Address, pc: Address) -> CompiledFrame:
    """The one way from a return address to its oop map."""
    if likely(NOP.is_at(pc)):
        tally(LOOKUP_SUCCESS)
        slot, offset = NOP.decode(pc)
        if likely(offset != 0):
            tally(DECODE_SUCCESS)
            code = reinterpret(CompiledCode, pc - offset)
            return CompiledFrame(stack_pointer, code, code.sites[slot])
        tally(DECODE_FAILURE)
    else:
        tally(LOOKUP_FAILURE)
    return search_frame(stack_pointer, pc)


@inline
def tally(events: Counter) -> None:
    if unlikely(STATS_FILE.given):
        events.add()


@cold
def search_frame(stack_pointer: Address, pc: Address) -> CompiledFrame:
    code = cache.blob_around(pc)
    offset = pc - code.image
    low = 0
    high = len(code.sites)
    while high - low > 1:
        middle = low + high >> 1
        if code.sites[middle].return_offset <= offset:
            low = middle
        else:
            high = middle
    assert code.sites[low].return_offset == offset, "a return address in compiled code has no site"
    return CompiledFrame(stack_pointer, code, code.sites[low])
