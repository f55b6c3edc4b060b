"""A compiled function before its effects are known.

Most instructions are already LLVM text. Calls and returns stay symbolic, because their form depends on what can raise,
and slots do, because their place depends on what can collect. Nothing uses a phi, so a block can be split anywhere.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from types import FunctionType
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from samovar.lowlevel.compiler.errors import Location
from samovar.lowlevel.compiler.types import Bindings, Convention, Type
from samovar.lowlevel.compiler.values import Constant
from samovar.lowlevel.markers import Traits

if TYPE_CHECKING:
    from samovar.lowlevel.compiler.data import Global


@dataclass(eq=False, slots=True)
class Slot:
    """A scalar variable or temporary. One without an address only follows where a pointer came from."""

    address: str
    type: Type
    name: str
    sources: list[Slot | Function] = field(default_factory=list)
    is_derived: bool = False  # It may point into a collected object.


class Use(NamedTuple):
    slot: Slot


class Assignment(NamedTuple):
    slot: Slot


class Return(NamedTuple):
    operands: list[str]


class Propagate:
    """Returns the pending exception to the caller."""


@dataclass(eq=False, slots=True)
class Block:
    label: str
    items: list[Item] = field(default_factory=list)
    successors: list[Block] = field(default_factory=list)
    is_reached: bool = False


class ErrorEdge(NamedTuple):
    destination: Catcher
    caught: tuple[type, ...]  # What does not travel along it.
    location: Location


@dataclass(eq=False, slots=True)
class Catcher:
    """Where exceptions go, and a node of the graph that they flow through."""

    block: Block
    edges: list[ErrorEdge] = field(default_factory=list)
    errors: dict[type, tuple[Location, ...]] = field(default_factory=dict)  # Each with a path from its `raise`.


@dataclass(eq=False, slots=True)
class Call:
    """A call to a compiled function, or through a pointer if `callee` is None."""

    callee: Function | None
    pointer: str
    convention: Convention
    arguments: str
    results: list[tuple[str, str]]  # The LLVM type and name of each.
    catcher: Catcher | None  # None if the convention cannot raise.
    location: Location
    is_tail: bool = False

    @property
    def raises(self) -> bool:
        return self.catcher is not None and (self.callee is None or self.callee.raises)

    @property
    def collects(self) -> bool:
        return self.callee is None or self.callee.collects


# An `int` gives the source line of what follows.
Item: TypeAlias = str | int | Use | Assignment | Call | Return | Propagate


class Needs:
    """What a piece of IR refers to, in a reproducible order."""

    def __init__(self) -> None:
        self.declarations: dict[str, str] = {}  # Complete lines, by symbol.
        self.globals: dict[Global, None] = {}
        self.addresses: dict[Function, None] = {}


class Function:
    """One compilation of a Python function: each parameter has a type or a constant value."""

    def __init__(
        self,
        python: FunctionType,
        traits: Traits,
        name: str,
        parameters: tuple[Type | Constant, ...],
        result: Type,
        bindings: Bindings,
        trail: tuple[Location, ...],
    ) -> None:
        self.python, self.traits, self.name = python, traits, name
        self.parameters, self.result, self.bindings = parameters, result, bindings
        self.trail = trail  # For a member of a family, the calls that first asked for it.
        self.location = Location(python.__code__.co_filename, python.__code__.co_firstlineno)
        self.convention = convention_of(traits)
        self.llvm_parameters: list[str] = []
        self.blocks: list[Block] = []
        self.allocations: list[str] = []
        self.slots: list[Slot] = []
        self.calls: list[Call] = []
        self.needs = Needs()
        self.escapes = Catcher(Block("escape"))
        self.returned = Slot("", result, "the result")
        self.size = 0
        self.is_address_taken = False
        self.is_specialized = False
        self.collects = traits.safepoint
        self.roots: list[Slot] = []

    @property
    def raises(self) -> bool:
        return self.convention is Convention.SUBSET and bool(self.escapes.errors)

    @property
    def address(self) -> str:
        """The symbol that a pointer to it holds. A `Callable` always returns a tag, so it has an entry of its own."""
        return f'@"{self.name}.entry"' if self.convention is Convention.SUBSET else f'@"{self.name}"'


def convention_of(traits: Traits) -> Convention:
    if traits.bare:
        return Convention.BARE
    return Convention.C if traits.c_callable or traits.extern else Convention.SUBSET
