"""What a frame state asks of compiled code: the values that must be at hand if the frame deoptimizes."""

from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import REFERENCE, FrameState, Node, VirtualObject

FLOATING = frozenset((op.CONSTANT, op.OBJECT, op.CLASS))


class Needs(NamedTuple):
    """Each value and virtual object of a state and its callers, once. Constants need no keeping."""

    values: dict[Node, None]
    references: list[Node]
    virtuals: dict[VirtualObject, int]


NOTHING = Needs({}, [], {})


class States:
    def __init__(self) -> None:
        self._needs: dict[FrameState, Needs] = {}

    def needs(self, state: FrameState) -> Needs:
        needs = self._needs.get(state)
        if needs is None:
            needs = self._needs[state] = self._gather(state)
        return needs

    def _gather(self, state: FrameState) -> Needs:
        outer = NOTHING if state.caller is None else self.needs(state.caller)
        values, references, virtuals = outer.values.copy(), outer.references.copy(), outer.virtuals.copy()
        pending = [state.monitor, *state.values]
        for value in pending:
            if value is None:
                continue
            if isinstance(value, VirtualObject):
                if value not in virtuals:
                    virtuals[value] = len(virtuals)
                    pending.extend([field for _, _, field in value.fields])
            elif value not in values and value.operation is not op.CONSTANT and value.operation is not op.OBJECT:
                values[value] = None
                if value.kind is REFERENCE:
                    references.append(value)
        return Needs(values, references, virtuals)
