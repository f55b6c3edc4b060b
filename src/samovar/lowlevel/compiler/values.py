"""What an expression evaluates to while it is compiled: a constant, registers, or something that exists only then."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from samovar.lowlevel.compiler.ir import Slot
    from samovar.lowlevel.compiler.types import AggregateType, Type


class Value:
    # For a call whose arguments were all constants: how Python can make it, should its result have to be a constant.
    evaluate: Callable[[], object] | None = None


@dataclass(eq=False)
class Constant(Value):
    """Any Python object."""

    python: Any


@dataclass(eq=False)
class Scalar(Value):
    """One register or literal.

    A reference has no text: it lies in `slot`, and is loaded at each use. A pointer's `slot` is where it came from.
    """

    type: Type
    text: str
    slot: Slot | None = None


@dataclass(eq=False)
class Aggregate(Value):
    type: AggregateType
    items: Sequence[Value]


@dataclass(eq=False)
class Items(Value):
    """A tuple or list whose length is known, but which has not been given a type."""

    items: Sequence[Value]


@dataclass(eq=False)
class Invocable(Value):
    """A bound method, a local function or a built-in operation."""

    invoke: Callable[[list[Value], dict[str, Value]], Value]


@dataclass(eq=False)
class Stream(Value):
    """A generator. `run` emits its loop, calling back to emit the code for each place that produces an item."""

    run: Callable[[Callable[[Value], None]], None]
    reverse: Callable[[], Stream] | None = None


@dataclass(eq=False)
class Context(Value):
    """A call to a `@contextmanager` function."""

    generator: Stream
    can_swallow: bool  # It has an `except`, so control may go on after a body that never ends normally.


class Place(NamedTuple):
    """A typed location in memory."""

    address: Scalar
    type: Type


NONE = Constant(None)


def group(items: Sequence[Value]) -> Value:
    """Make a tuple of values, which is a constant if they all are."""
    constants = [item.python for item in items if isinstance(item, Constant)]
    return Constant(tuple(constants)) if len(constants) == len(items) else Items(items)
