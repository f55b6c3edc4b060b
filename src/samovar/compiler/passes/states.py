"""Copies frame states with some values changed, keeping the sharing among states and among virtual objects."""

from collections.abc import Callable

from samovar.compiler.graph.nodes import FrameState, Node, VirtualObject

Value = Node | VirtualObject


class StateMapper:
    def __init__(self, change: Callable[[Node], Value]) -> None:
        self._change = change
        self._states: dict[FrameState, FrameState] = {}
        self._virtuals: dict[VirtualObject, VirtualObject] = {}

    def state(self, state: FrameState) -> FrameState:
        copy = self._states.get(state)
        if copy is None:
            values = [value and self.value(value) for value in state.values]
            monitor = state.monitor and self.value(state.monitor)
            caller = state.caller and self.state(state.caller)
            if values == state.values and monitor is state.monitor and caller is state.caller:
                copy = state
            else:
                copy = FrameState(state.method, state.bci, values, monitor, caller, state.in_progress, state.catches)
            self._states[state] = copy
        return copy

    def value(self, value: Value) -> Value:
        if isinstance(value, Node):
            return self._change(value)
        copy = self._virtuals.get(value)
        if copy is None:
            copy = self._virtuals[value] = VirtualObject(value.klass, value.length, value.locks)
            copy.fields = [(offset, kind, self.value(field)) for offset, kind, field in value.fields]
        return copy
