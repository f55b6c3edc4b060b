"""A graph's LLVM IR and machine code, with each line traced back to its value.

The value's number goes in as a source line number, so LLVM's debug information carries it through every optimization.
"""

import io
import re
from bisect import bisect_right

from elftools.elf.elffile import ELFFile

from samovar.compiler.backend.blobs import Blob
from samovar.compiler.backend.compile import Backend
from samovar.compiler.backend.function import FunctionWriter
from samovar.compiler.backend.listing import listing
from samovar.compiler.graph.nodes import Block, Graph, Node

Stage = list[tuple[str, int | None]]

# Far above the numbers that the writer gives to its own metadata.
FILE, UNIT, FUNCTION, VERSION = (f"!{1_000_000 + position}" for position in range(4))
DEBUG_INFORMATION = f"""
!llvm.dbg.cu = !{{{UNIT}}}
!llvm.module.flags = !{{{VERSION}}}
{FILE} = !DIFile(filename: "graph", directory: "")
{UNIT} = distinct !DICompileUnit(language: DW_LANG_Java, file: {FILE}, emissionKind: LineTablesOnly)
{FUNCTION} = distinct !DISubprogram(type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: {UNIT})
{VERSION} = !{{i32 2, !"Debug Info Version", i32 3}}
"""
LOCATION = re.compile(r", !dbg !DILocation\(line: (\d+),[^)]*\)")
NUMBERED_LOCATION = re.compile(r",? !dbg (!\d+)")
NOT_CODE = ("!", ";", "attributes ", "target ", "source_filename", "declare ")


class TracingWriter(FunctionWriter):
    def write_node(self, node: Node) -> None:
        start = len(self.out.lines)
        super().write_node(node)
        self._trace(start, node)

    def write_end(self, block: Block) -> None:
        start = len(self.out.lines)
        super().write_end(block)
        self._trace(start, block.end)

    def _trace(self, start: int, node: Node) -> None:
        """A switch that a snippet spreads over several lines takes its location on the last."""
        location = f", !dbg !DILocation(line: {node.number}, scope: {FUNCTION})"
        lines = [line.split(" ;")[0].rstrip() for text in self.out.lines[start:] for line in text.splitlines()]
        is_case = re.compile(r"\s*i\d+ -?\d+, label").match
        self.out.lines[start:] = [
            line if not line or line.endswith((":", "[")) or is_case(line) else line + location for line in lines
        ]


def lowered_stages(graph: Graph, backend: Backend) -> dict[str, Stage]:
    writer = TracingWriter(graph, backend.machine, backend.snippets)
    text = writer.module_text()
    traced = re.sub(r"^(define .*) \{$", rf"\1 !dbg {FUNCTION} {{", text, count=1, flags=re.MULTILINE)
    module = backend.optimized(traced + DEBUG_INFORMATION, writer)
    stages = {"llvm": _written(text), "optimized llvm": _optimized(str(module))}
    object_file = backend.llvm.object_file(module)
    return stages | {
        "machine code": _machine_code(listing(Blob(object_file, writer, backend.snippets), writer), object_file)
    }


def _code_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not line.startswith(NOT_CODE)]


def _written(text: str) -> Stage:
    lines = [(LOCATION.sub("", line), LOCATION.search(line)) for line in _code_lines(text)]
    return [(line, int(found[1]) if found else None) for line, found in lines]


def _optimized(text: str) -> Stage:
    values = {name: int(line) for name, line in re.findall(r"^(!\d+) = !DILocation\(line: (\d+)", text, re.MULTILINE)}
    lines = [(NUMBERED_LOCATION.sub("", line), NUMBERED_LOCATION.search(line)) for line in _code_lines(text)]
    return [(line, (values.get(found[1]) or None) if found else None) for line, found in lines]


def _machine_code(text: str, object_file: bytes) -> Stage:
    # The code starts at offset 0 of its section, so the line table is right without its relocations.
    dwarf = ELFFile(io.BytesIO(object_file)).get_dwarf_info(relocate_dwarf_sections=False)
    entries = [entry for unit in dwarf.iter_CUs() for entry in dwarf.line_program_for_CU(unit).get_entries()]
    values = {0: 0} | {entry.state.address: entry.state.line for entry in entries if entry.state}
    starts = sorted(values)
    stage: Stage = []
    for line in text.rstrip().splitlines():
        offset = re.match(r" +([0-9a-f]+)  ", line)
        stage.append((line, (values[starts[bisect_right(starts, int(offset[1], 16)) - 1]] or None) if offset else None))
    return stage
