"""Throwing through compiled frames.

No register survives a call, so a frame is popped by adding its size to a stack pointer. The exception stays in
`thread.exception` until it arrives at a frame that cares, or at whatever called the run of compiled frames.
"""

from __future__ import annotations

from samovar.lowlevel import Address, bare, caller_stack_pointer, reinterpret, return_address, tail, u64
from samovar.spec.blob import Handling
from samovar.vm.code.cache import is_compiled
from samovar.vm.code.frames import GENERATION, frame_at


@bare
def throw_in_caller() -> u64:
    """Jump here, with `thread.exception` set, in place of returning."""
    from samovar.vm.code.deoptimize import deoptimize_for_exception

    stack_pointer = caller_stack_pointer()
    pc = return_address()
    if not is_compiled(pc):
        return u64(0)
    arrival = reinterpret(Address, just_return)
    while is_compiled(pc):
        frame = frame_at(stack_pointer, pc)
        if frame.site.handling == Handling.DEOPTIMIZE:
            arrival = reinterpret(Address, deoptimize_for_exception)
        if frame.site.handling != Handling.PASS:
            break
        stack_pointer = frame.caller_stack_pointer
        pc = frame.caller_pc
    return tail(GENERATION.reenter)(stack_pointer, pc, arrival, u64(0))


@bare
def just_return(word: u64) -> u64:
    return word
