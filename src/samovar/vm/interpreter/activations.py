"""One frame of either kind, on a stack or frozen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from samovar.lowlevel import Ptr, Ref, inline, reinterpret, zero
from samovar.spec.questions import Linker
from samovar.vm.code.frames import CompiledFrame, Position, compiled_frames
from samovar.vm.code.unloading import kept_by_code
from samovar.vm.interpreter.frames import Exit, Frame
from samovar.vm.interpreter.instructions import ENTRY_BCI
from samovar.vm.interpreter.references import reference_slots


class Activation(NamedTuple):
    interpreted: Frame | None
    compiled: CompiledFrame  # If it is not interpreted.

    def positions(self) -> Iterator[Position]:
        """The methods that it is running, innermost first."""
        frame = self.interpreted
        if frame is None:
            yield from self.compiled.scopes()
        elif frame.method.polymorphic == Linker.NONE:
            yield Position(frame.method, 0 if frame.pc.bci == ENTRY_BCI else frame.pc.bci)

    def reference_slots(self) -> Iterator[Ptr[Ref]]:
        if self.interpreted is None:
            yield from self.compiled.reference_slots()
        else:
            yield from reference_slots(self.interpreted)

    def keepers(self) -> Iterator[Ref]:
        """What a marking must reach so that the frame's classes and code are not unloaded."""
        if self.interpreted is None:
            yield from kept_by_code(self.compiled.code)
        else:
            yield self.interpreted.method.holder.shape.keeper


@inline
def interpreted(frame: Frame) -> Activation:
    return Activation(frame, zero(CompiledFrame))


def activations_in(record: Frame) -> Iterator[Activation]:
    """Those that a record of the side stack stands for."""
    if record.is_exit:
        run = reinterpret(Exit, record)
        for frame in compiled_frames(run.stack_pointer, run.return_address):
            yield Activation(None, frame)
    else:
        yield interpreted(record)
