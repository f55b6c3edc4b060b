"""What is inferred over the whole program: who can raise, who can collect, and which references need root slots."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from samovar.lowlevel import structs
from samovar.lowlevel.compiler.errors import Diagnostic, Location
from samovar.lowlevel.compiler.ir import Assignment, Block, Call, Catcher, Function, Slot, Use
from samovar.lowlevel.compiler.types import REF, Convention

LONGEST_TRAIL = 8


def analyze(functions: list[Function], raises: list[tuple[Catcher, type, Location]]) -> Iterator[Diagnostic]:
    _spread_errors(raises)
    for function in functions:
        function.blocks = _reachable_blocks(function)
        function.calls = [item for block in function.blocks for item in block.items if type(item) is Call]
    reasons = _spread_collection(functions)
    _spread_derivation(functions)
    for function in functions:
        yield from _check_escapes(function)
        call = next((call for call in function.calls if call.collects), None)
        if call is not None and function.traits.no_safepoint:
            message = f"{function.python.__qualname__} is @no_safepoint, but this call can collect"
            yield Diagnostic(message, call.location, _path_to_safepoint(call, reasons))
        elif call is not None:
            yield from _find_roots(function, reasons)


def _spread_errors(raises: list[tuple[Catcher, type, Location]]) -> None:
    arrivals: list[tuple[Catcher, type, tuple[Location, ...]]] = [(*seed[:2], (seed[2],)) for seed in raises]
    for catcher, error, path in arrivals:
        if error not in catcher.errors:
            catcher.errors[error] = path
            for edge in catcher.edges:
                if not issubclass(error, edge.caught):
                    arrivals.append((edge.destination, error, (edge.location, *path[:LONGEST_TRAIL])))


def _check_escapes(function: Function) -> Iterator[Diagnostic]:
    if function.convention is not Convention.SUBSET:
        # A call through a `Callable` may raise anything or nothing, so that is left to a check at run time.
        for error, path in function.escapes.errors.items():
            if error is not structs.Error and not issubclass(error, structs.UncheckedError):
                name = function.python.__qualname__
                yield Diagnostic(f"{error.__name__} can escape from {name}, which cannot raise", path[0], path[1:])
                return


def _successors(block: Block) -> list[Block]:
    catchers = [item.catcher.block for item in block.items if type(item) is Call and item.catcher and item.raises]
    return block.successors + catchers


def _reachable_blocks(function: Function) -> list[Block]:
    found = function.blocks[:1]
    seen = set(found)
    for block in found:
        for successor in _successors(block):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return [block for block in function.blocks if block in seen]


def _spread_collection(functions: list[Function]) -> dict[Function, Call]:
    """Mark the functions that can collect, and return for each a call that makes it so."""
    callers: dict[Function | None, list[tuple[Function, Call]]] = defaultdict(list)
    for function in functions:
        for call in function.calls:
            callers[call.callee].append((function, call))
    reasons: dict[Function, Call] = {}
    collectors: list[Function | None] = [None, *(function for function in functions if function.collects)]
    for collector in collectors:
        for caller, call in callers[collector]:
            if not caller.collects and not caller.traits.no_safepoint:
                caller.collects, reasons[caller] = True, call
                collectors.append(caller)
    return reasons


def _path_to_safepoint(call: Call, reasons: dict[Function, Call]) -> tuple[Location, ...]:
    path = []
    while call.callee in reasons:
        call = reasons[call.callee]
        path.append(call.location)
    return tuple(path[:LONGEST_TRAIL])


def _spread_derivation(functions: list[Function]) -> None:
    """Mark the slots that may hold a pointer into a collected object."""
    dependents: dict[Slot, list[Slot]] = defaultdict(list)
    derived = []
    for function in functions:
        for slot in (*function.slots, function.returned):
            if slot.is_derived:
                derived.append(slot)
            for source in slot.sources:
                dependents[source.returned if isinstance(source, Function) else source].append(slot)
    for slot in derived:
        for dependent in dependents[slot]:
            if not dependent.is_derived:
                dependent.is_derived = True
                derived.append(dependent)


def _find_roots(function: Function, reasons: dict[Function, Call]) -> Iterator[Diagnostic]:
    """Find the slots that are live across a call that can collect, by a backward pass over sets of bits."""
    tracked = [slot for slot in function.slots if slot.type is REF or slot.is_derived]
    if not tracked:
        return
    bits = {slot: 1 << position for position, slot in enumerate(tracked)}
    live_in: dict[Block, int] = dict.fromkeys(function.blocks, 0)
    across: dict[Call, int] = {}
    changed = True
    while changed:
        changed = False
        for block in reversed(function.blocks):
            live = 0
            for successor in block.successors:
                live |= live_in[successor]
            for item in reversed(block.items):
                if type(item) is Use:
                    live |= bits.get(item.slot, 0)
                elif type(item) is Assignment:
                    live &= ~bits.get(item.slot, 0)
                elif type(item) is Call:
                    live |= live_in[item.catcher.block] if item.catcher and item.raises else 0
                    if item.collects and not item.is_tail:
                        across[item] = live
            if live != live_in[block]:
                live_in[block], changed = live, True
    everything = 0
    for live in across.values():
        everything |= live
    function.roots = [slot for slot in tracked if slot.type is REF and everything & bits[slot]]
    for slot in tracked:
        if slot.type is not REF and everything & bits[slot]:
            call = next(call for call, live in across.items() if live & bits[slot])
            message = f"{slot.name} points into a collected object, and is live across this call, which can collect"
            yield Diagnostic(message, call.location, _path_to_safepoint(call, reasons))
            return
