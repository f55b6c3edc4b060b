"""The state of one function's compilation, and the primitives that emit its instructions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from samovar.lowlevel.compiler.errors import Location
from samovar.lowlevel.compiler.ir import Assignment, Block, Catcher, Function, Slot, Use
from samovar.lowlevel.compiler.sources import Namespace
from samovar.lowlevel.compiler.types import REF, AggregateType, Bindings, PointerType, Type
from samovar.lowlevel.compiler.values import Aggregate, Scalar, Value

if TYPE_CHECKING:
    from samovar.lowlevel.compiler.program import Program


@dataclass(eq=False)
class Variable:
    """A local that lives in slots, one for each leaf of its type."""

    type: Type
    slots: list[Slot]
    is_declared: bool = False


class Unusable(NamedTuple):
    """What a name is bound to when reading it is an error."""

    reason: str


@dataclass(eq=False)
class Scope:
    """A region of code that has a say in how control leaves it."""

    parent: Scope | None
    catcher: Catcher | None = None
    clean_up: Callable[[], None] | None = None  # Emits what a jump out of it runs first.
    divert: Callable[[Exit], None] | None = None  # Takes a jump over, to finish it later.


class Exit(NamedTuple):
    """The destination of a `break`, `continue` or `return`."""

    block: Block
    scope: Scope


class Loop(NamedTuple):
    finish: Exit
    advance: Exit


@dataclass(eq=False)
class Frame:
    """One Python activation: the function being compiled, or one that is inlined into it."""

    namespace: Namespace
    path: str
    line: int
    title: str
    bindings: Bindings
    assignment_counts: Counter[str]
    caller: Frame | None = None
    enclosing: Frame | None = None  # The frame whose names a local function or comprehension sees.
    names: dict[str, Value | Variable | Unusable] = field(default_factory=dict)
    loops: list[Loop] = field(default_factory=list)
    reraise: list[Callable[[], None]] = field(default_factory=list)
    on_return: Callable[[Value], None] | None = None
    on_yield: Callable[[Value], None] | None = None
    yield_type: Type | None = None
    shared: set[str] = field(default_factory=set)  # The names that `nonlocal` declares.
    returns_to_native_caller: bool = False  # Its `return` is the compiled function's, so it may be a tail call.

    def trail(self) -> tuple[Location, ...]:
        return (Location(self.path, self.line), *(self.caller.trail() if self.caller else ()))


class Builder:
    def __init__(self, program: Program, function: Function, frame: Frame) -> None:
        self.program, self.function, self.needs = program, function, function.needs
        self.target = program.target
        self.frame: Frame = frame
        self.outermost_frame = frame
        self.scope = self.outermost_scope = Scope(None, function.escapes)
        self.counter = 0
        self.is_tail_call = False  # The call being made gives the compiled function its result.
        self.block = Block("start", is_reached=True)
        function.blocks.append(self.block)

    @property
    def location(self) -> Location:
        return Location(self.frame.path, self.frame.line)

    @property
    def is_reachable(self) -> bool:
        return self.block.is_reached

    def at_line(self, line: int) -> None:
        self.frame.line = line
        if self.frame is self.outermost_frame:
            self.block.items.append(line)

    @contextmanager
    def within(self, frame: Frame, scope: Scope) -> Iterator[None]:
        """Emit code as part of another frame or scope. An error leaves them current, so that it can be located."""
        saved = self.frame, self.scope
        self.frame, self.scope = frame, scope
        yield
        self.frame, self.scope = saved

    def fresh_name(self) -> str:
        self.counter += 1
        return f"%v{self.counter}"

    def emit(self, instruction: str) -> None:
        self.block.items.append(instruction)

    def compute(self, instruction: str) -> str:
        """Emit an instruction and return the name of its result."""
        self.counter += 1
        name = f"%v{self.counter}"
        self.block.items.append(f"{name} = {instruction}")
        return name

    def define(self, kind: Type, instruction: str, slot: Slot | None = None) -> Scalar:
        return self.scalar(kind, self.compute(instruction), slot)

    def scalar(self, kind: Type, text: str, slot: Slot | None = None) -> Scalar:
        """Make a value of a register. A reference goes to a slot at once, in case a collection precedes its use."""
        if kind is not REF:
            return Scalar(kind, text, slot)
        slot = self.new_slot(REF, "a temporary")
        self.block.items += (f"store i32 {text}, ptr {slot.address}", Assignment(slot))
        return Scalar(REF, "", slot)

    def operand(self, value: Scalar) -> str:
        """Return the text that uses a value here."""
        if value.slot is None:
            return value.text
        self.block.items.append(Use(value.slot))
        return value.text or self.compute(f"load i32, ptr {value.slot.address}")

    def typed(self, value: Scalar) -> str:
        return f"{value.type.llvm} {self.operand(value)}"

    def call_llvm(self, result: str, name: str, *arguments: str) -> str:
        """Call an LLVM intrinsic with typed operands."""
        if name not in self.needs.declarations:
            parameters = ", ".join(map(type_in, arguments))
            self.needs.declarations[name] = f"declare {result} @{name}({parameters})"
        call = f"call {result} @{name}({', '.join(arguments)})"
        if result == "void":
            self.emit(call)
            return ""
        return self.compute(call)

    def allocate(self, size: int, alignment: int) -> str:
        """Reserve bytes in the native frame."""
        name = self.fresh_name()
        self.function.allocations.append(f"{name} = alloca [{size} x i8], align {alignment}")
        return name

    def new_slot(self, kind: Type, name: str) -> Slot:
        slot = Slot(self.fresh_name(), kind, name)
        self.function.slots.append(slot)
        return slot

    def new_origin(self, name: str, kind: Type, source: Function | None) -> Slot:
        """Start following a pointer that a call returned, or, with no source, that points into an object."""
        origin = Slot("", kind, name, [source] if source else [], is_derived=source is None)
        self.function.slots.append(origin)
        self.block.items.append(Assignment(origin))
        return origin

    def new_variable(self, kind: Type, name: str = "a temporary") -> Variable:
        return Variable(kind, [self.new_slot(leaf, name) for leaf in kind.value_type.leaves])

    def write(self, variable: Variable, leaves: Sequence[Scalar]) -> None:
        for slot, leaf in zip(variable.slots, leaves, strict=True):
            store = f"store {slot.type.llvm} {self.operand(leaf)}, ptr {slot.address}"
            self.block.items += (store, Assignment(slot))
            if leaf.slot is not None:
                slot.sources.append(leaf.slot)

    def read(self, variable: Variable) -> Value:
        leaves = []
        for slot, kind in zip(variable.slots, variable.type.value_type.leaves, strict=True):
            is_followed = slot.type is REF or isinstance(slot.type, PointerType)
            if is_followed:
                self.block.items.append(Use(slot))
            load = f"load {slot.type.llvm}, ptr {slot.address}"
            leaves.append(self.define(kind, load, slot if is_followed else None))
        return assemble(variable.type.value_type, iter(leaves))

    def new_block(self) -> Block:
        self.counter += 1
        return Block(f"b{self.counter}")

    def enter(self, block: Block) -> bool:
        """Continue in a block, and tell whether anything leads there. Code in any other block is dropped."""
        self.block = block
        if block.is_reached:
            self.function.blocks.append(block)
            block.items.append(self.outermost_frame.line)
        return block.is_reached

    def terminate(self, instruction: str | None, *successors: Block) -> None:
        if self.block.is_reached:
            if instruction:
                self.emit(instruction)
            self.block.successors += successors
            for successor in successors:
                successor.is_reached = True
        self.block = Block("unreachable")

    def goto(self, block: Block) -> None:
        self.terminate(f"br label %{block.label}", block)

    def branch(self, condition: str, if_true: Block, if_false: Block) -> None:
        if condition in ("true", "false"):
            self.goto(if_true if condition == "true" else if_false)
        else:
            self.terminate(f"br i1 {condition}, label %{if_true.label}, label %{if_false.label}", if_true, if_false)


def type_in(operand: str) -> str:
    """Return the LLVM type that a typed operand starts with."""
    return operand[: operand.index(">") + 1] if operand[0] == "<" else operand.split()[0]


def assemble(kind: Type, leaves: Iterator[Scalar]) -> Value:
    """Build a value of a type from its scalars."""
    if isinstance(kind, AggregateType):
        return Aggregate(kind, [assemble(member.value_type, leaves) for member in kind.members])
    return next(leaves)
