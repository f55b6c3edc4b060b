"""The back end: from a graph to LLVM IR, to an object file, to a blob."""

from collections.abc import Callable
from pathlib import Path

from llvmlite.binding import ModuleRef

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
        self.snippets = Snippets(Path(library_folder))
        self.machine = machine_named(self.snippets.machine_name)
        self.llvm = Llvm(self.machine, for_host=True)
        self._print_assembly = print_assembly

    def compile(self, graph: Graph, dump: Dump | None = None) -> bytes:
        writer = FunctionWriter(graph, self.machine, self.snippets)
        text = writer.module_text()
        if dump:
            dump("llvm", text)
        module = self.optimized(text, writer)
        if dump:
            dump("optimized llvm", str(module))
        blob = Blob(self.llvm.object_file(module), writer, self.snippets)
        if dump:
            dump("machine code", listing(blob, writer))
        return blob.packed(listing(blob, writer).encode() if self._print_assembly else b"")

    def optimized(self, text: str, writer: FunctionWriter) -> ModuleRef:
        return self.llvm.optimized(text, is_thorough=writer.out.is_thorough)
