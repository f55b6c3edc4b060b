"""Divides a compiled program into LLVM modules, each of which changes only when its own code does.

There is one for each Python module and one for all globals. Small and @inline functions are copied into the modules
that call them, without line numbers, so that moving one does not change those modules.
"""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from samovar.lowlevel.compiler.data import Global
from samovar.lowlevel.compiler.ir import Function, Needs
from samovar.lowlevel.compiler.program import Program
from samovar.lowlevel.compiler.rendering import Renderer, is_copied
from samovar.lowlevel.compiler.types import Convention

GLOBALS_UNIT = "globals"
# A module's families and @bare functions gain nothing from being together, so many are split into several units.
ITEMS_PER_UNIT = 12_000


class DebugInfo:
    """The DWARF line tables of one unit."""

    def __init__(self, path: str) -> None:
        self.nodes = [
            '!{i32 2, !"Debug Info Version", i32 3}',
            f'!DIFile(filename: "{path}", directory: "")',
            "distinct !DICompileUnit(language: DW_LANG_C99, file: !1, isOptimized: true, emissionKind: LineTablesOnly)",
            "!DISubroutineType(types: !{})",
        ]
        self.scope = 0
        self.lines: dict[int, str] = {}

    def _add(self, node: str) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def begin(self, function: Function) -> str:
        name, line = function.python.__qualname__.replace(".<locals>", ""), function.location.line
        self.scope = self._add(
            f'distinct !DISubprogram(name: "{name}", scope: !1, file: !1, line: {line}, type: !3, scopeLine: {line}, '
            "spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2)"
        )
        self.lines = {}
        return f"!dbg !{self.scope}"

    def locate(self, line: int) -> str:
        if line not in self.lines:
            self.lines[line] = f", !dbg !{self._add(f'!DILocation(line: {line}, scope: !{self.scope})')}"
        return self.lines[line]

    def render(self) -> Iterator[str]:
        yield "!llvm.module.flags = !{!0}\n!llvm.dbg.cu = !{!2}"
        yield from (f"!{number} = {node}" for number, node in enumerate(self.nodes))


class Units:
    def __init__(self, program: Program, source_root: Path | None = None) -> None:
        self.program, self.source_root = program, source_root
        self.renderer = Renderer(program)
        self._copy_of = cache(lambda function: self.renderer.definition(function, copy=True))

    def modules(self) -> dict[str, str]:
        """Return the IR of each unit, by name."""
        homes: dict[str, list[Function]] = defaultdict(list)
        for function in self.program.functions.values():
            if function.is_address_taken or not is_copied(function):
                homes[function.python.__code__.co_filename].append(function)
        units = {GLOBALS_UNIT: self._globals()}
        for path, functions in homes.items():
            for part, members in _split(functions).items():
                units[f"{Path(self._relative(path)).with_suffix('')}{part}".replace("/", ".")] = self._unit(
                    members, path
                )
        return dict(sorted(units.items()))

    def snippets(self) -> str:
        """Return a module that defines the @snippet functions, and declares what they use from the library."""
        functions = sorted((f for f in self.program.functions.values() if f.traits.snippet), key=lambda f: f.name)
        definitions = [self.renderer.definition(function, copy=False) for function in functions]
        module = self._module(definitions, functions, [])
        return re.sub(r"^(define internal .*) uwtable", r"\1 alwaysinline uwtable", module, flags=re.MULTILINE)

    def _relative(self, path: str) -> str:
        is_inside = self.source_root is not None and Path(path).is_relative_to(self.source_root)
        return str(Path(path).relative_to(self.source_root)) if self.source_root and is_inside else path

    def _unit(self, functions: list[Function], path: str) -> str:
        functions.sort(key=lambda function: function.name)
        debug, definitions = DebugInfo(self._relative(path)), []
        for function in functions:
            definitions.append(self.renderer.definition(function, False, debug.begin(function), debug.locate))
            if function.is_address_taken and function.convention is Convention.SUBSET:
                definitions.append(self.renderer.entry(function))
        return self._module([*definitions, *debug.render()], functions, [])

    def _globals(self) -> str:
        variables = sorted(self.program.globals.values(), key=lambda variable: variable.name)
        definitions = []
        for variable in variables:
            alignment = max(variable.type.alignment, 8)
            definitions.append(f"{variable.symbol} = {variable.qualifiers} {variable.initializer}, align {alignment}")
            if variable.is_thread_local and self.program.target.caches_thread_pointer:
                fetch = f'define hidden ptr @"{variable.name}.address"() noinline nounwind'
                definitions.append(f"{fetch} {{\nret ptr {variable.symbol}\n}}")
        return self._module(definitions, [], variables)

    def _module(self, definitions: list[str], functions: list[Function], variables: list[Global]) -> str:
        """Complete a module with copies and declarations of all that its functions and globals use."""
        bodies, callees = list(functions), set()
        for body in bodies:
            for call in body.calls:
                if call.callee is not None and call.callee not in callees:
                    callees.add(call.callee)
                    if is_copied(call.callee):
                        bodies.append(call.callee)
        needs = _merged([body.needs for body in bodies] + [variable.needs for variable in variables])
        if any(body.roots for body in bodies):
            needs.globals[self.program.root_chain] = None
        declared = {callee for callee in callees if not is_copied(callee)}
        declared |= {function for function in needs.addresses if function.convention is not Convention.SUBSET}
        lines = [*needs.declarations.values(), *map(self.renderer.declaration, declared.difference(functions))]
        for function in set(needs.addresses).difference(functions):
            if function.convention is Convention.SUBSET:
                lines.append(f"declare hidden void {function.address}()")
        for variable in set(needs.globals).difference(variables):
            lines += self._declare_global(variable)
        if any(call.convention is Convention.BARE for body in bodies for call in body.calls):
            definitions = [*self.renderer.bare_call_helpers(), *definitions]
        copies = map(self._copy_of, sorted(bodies[len(functions) :], key=lambda function: function.name))
        return "\n".join([f'target triple = "{self.program.target.triple}"', *sorted(lines), *copies, *definitions, ""])

    def _declare_global(self, variable: Global) -> Iterator[str]:
        yield f"{variable.symbol} = external {variable.qualifiers} [{variable.type.size} x i8], align 8"
        if variable.is_thread_local and self.program.target.caches_thread_pointer:
            yield f'declare hidden ptr @"{variable.name}.address"() nounwind'


def _merged(all_needs: Iterable[Needs]) -> Needs:
    merged = Needs()
    for needs in all_needs:
        merged.declarations |= needs.declarations
        merged.globals |= needs.globals
        merged.addresses |= needs.addresses
    return merged


def _split(functions: list[Function]) -> dict[str, list[Function]]:
    loose = {
        function for function in functions if function.is_specialized or function.convention is not Convention.SUBSET
    }
    count = 1 << (sum(function.size for function in loose) // ITEMS_PER_UNIT).bit_length()
    parts: dict[str, list[Function]] = defaultdict(list)
    for function in functions:
        number = zlib.crc32(function.name.encode()) % count if function in loose else 0
        parts[f".{number}" if number else ""].append(function)
    return parts
