"""The back end: from a graph to LLVM IR, to an object file, to a blob."""

from collections.abc import Callable
from pathlib import Path

from samovar.compiler.backend.blobs import Blob
from samovar.compiler.backend.function import FunctionWriter
from samovar.compiler.backend.listing import listing
from samovar.compiler.backend.llvm import Llvm
from samovar.compiler.backend.snippets import Snippets
from samovar.compiler.graph.nodes import Graph
from samovar.targets import machine_named

Dump = Callable[[str, str], None]  # Receives the name of a stage, and the method's text after it.


class Backend:
    def __init__(self, library_folder: Path | str, print_assembly: bool = False) -> None:
        self._snippets = Snippets(Path(library_folder))
        self._machine = machine_named(self._snippets.machine_name)
        self._llvm = Llvm(self._machine, for_host=True)
        self._print_assembly = print_assembly

    def compile(self, graph: Graph, dump: Dump | None = None) -> bytes:
        writer = FunctionWriter(graph, self._machine, self._snippets, self._llvm.features)
        text = writer.module_text("")
        if dump:
            dump("llvm", text)
        module = self._llvm.optimized(text, is_thorough=bool(writer.liveness.loop_headers))
        if dump:
            dump("optimized llvm", str(module))
        blob = Blob(self._llvm.object_file(module), writer, self._snippets)
        if dump:
            dump("machine code", listing(blob, writer))
        return blob.packed(listing(blob, writer).encode() if self._print_assembly else b"")
