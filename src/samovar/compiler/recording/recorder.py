"""Writes one JSON file for each recorded compilation. It compiles the method again to do so, and installs nothing.

A *stage* is a list of lines. Each line is its text, and the number of the graph's value that it belongs to or None.
"""

import json
import re
from pathlib import Path
from typing import Any

from samovar.compiler.backend.compile import Backend
from samovar.compiler.bytecode.instructions import Instruction, decode
from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.nodes import Graph
from samovar.compiler.graph.text import numbered_lines
from samovar.compiler.oracle import Oracle
from samovar.compiler.parser.entry import parse
from samovar.compiler.parser.opcodes import PARSERS
from samovar.compiler.parser.scope import Parse, Scope
from samovar.compiler.pipeline import run_passes
from samovar.compiler.recording.lowering import Stage, lowered_stages
from samovar.compiler.settings import Settings
from samovar.spec.opcodes import FIELD_ACCESSES, INVOKES, LENGTHS, Op
from samovar.targets.platforms import PLATFORMS


class Origins:
    """The bytecode of the compiled method that each value came from, found by watching the parser."""

    def __init__(self) -> None:
        self.bcis: dict[int, int] = {}
        self.parsers = [self._watched(parser) for parser in PARSERS]

    def _watched(self, parser: Parse) -> Parse:
        def watch(scope: Scope, operand: Any) -> None:
            graph, bci = scope.builder.graph, scope.instruction.bci
            before = graph.last_number
            try:
                parser(scope, operand)
            finally:
                if scope.caller is None:
                    self.bcis |= dict.fromkeys(range(before + 1, graph.last_number + 1), bci)

        return watch

    def follow(self, graph: Graph) -> None:
        """A value that a pass made comes from the latest of its inputs."""
        for node in (node for block in graph.blocks for node in block.nodes if node.number not in self.bcis):
            if known := [self.bcis[value.number] for value in node.inputs if value.number in self.bcis]:
                self.bcis[node.number] = max(known)


def record(method: JavaMethod, bci: int, oracle: Oracle, backend: Backend, settings: Settings) -> None:
    recording: dict[str, Any] = {
        "class": method.holder.name,
        "method": method.name,
        "descriptor": method.descriptor,
        "entry": bci,
        "host": settings.platform.name,
        "features": sorted(backend.llvm.features),
        "platforms": {},
    }
    for platform in PLATFORMS.values():
        origins = Origins()
        graph = parse(method, bci, oracle, False, origins.parsers)
        stages: dict[str, Stage] = {}
        for name in run_passes(graph, oracle, settings._replace(platform=platform)):
            stages[name] = numbered_lines(graph)
            origins.follow(graph)
        if platform is settings.platform:
            recording |= {"origins": origins.bcis, "lowered": lowered_stages(graph, backend)}
        recording["platforms"][platform.name] = stages
    recording["file"], lines = oracle.source(method)
    code = oracle.code(method).bytecode
    recording["bytecode"] = [(at.bci, lines[at.bci], _instruction(method, code, at, oracle)) for at in decode(code)]
    folder = Path(settings.dump_folder)
    unfinished = folder / "unfinished"
    unfinished.write_text(json.dumps(recording))
    unfinished.rename(folder / f"{len(list(folder.glob('*.json'))):06}.json")


def _instruction(method: JavaMethod, code: bytes, instruction: Instruction, oracle: Oracle) -> str:
    opcode, operand = Op(code[instruction.bci]), instruction.operand
    if opcode is Op.WIDE:
        opcode = Op(instruction.opcode)
    if opcode in INVOKES and (site := oracle.call_site(method, instruction.bci)):
        operand = site.target
    elif opcode in FIELD_ACCESSES and (field := oracle.field(method, operand, opcode)):
        operand = field.name
    shown = "" if LENGTHS[opcode] == 1 else re.sub(r"^\((.*)\)$", r"\1", str(operand))
    return f"{opcode.name.lower()} {shown}".rstrip()
