"""Everything in a module but its function: the symbols that become relocations, and LLVM's metadata."""

from samovar.compiler.backend.snippets import alias_tag
from samovar.compiler.graph.entities import JavaClass, JavaMethod, JavaObject
from samovar.compiler.graph.nodes import Graph
from samovar.spec.blob import Referent, Routine
from samovar.spec.layout import METADATA_LIMIT
from samovar.targets.description import Machine

POOL_PREFIX = "pool."
PINNED_LIMIT = 1 << 32


class Symbols:
    def __init__(self, graph: Graph, machine: Machine) -> None:
        assert machine.code_generation is not None
        self.graph = graph
        self.machine = machine
        self.generation = machine.code_generation
        self.referents: dict[str, tuple[Referent, int]] = {}
        self._declarations: dict[str, None] = {}
        self._metadata: dict[str, str] = {}
        self._alias_tags: dict[str, str] = {}

    def text(self) -> str:
        return "\n".join([*self._declarations, *(f"{name} = {node}" for node, name in self._metadata.items())])

    def declare_all(self, declarations: list[str]) -> None:
        for declaration in declarations:
            self._declarations[declaration] = None

    def metadata(self, node: str) -> str:
        return self._metadata.setdefault(node, f"!{len(self._metadata)}")

    def alias_tag(self, name: str) -> str:
        tag = self._alias_tags.get(name)
        if tag is None:
            tag = self._alias_tags[name] = "!tbaa " + self.metadata(alias_tag(name))
        return tag

    def metadata_address(self, entity: JavaClass | JavaMethod) -> str:
        return self._immediate(Referent.METADATA, self.graph.name_of(entity), METADATA_LIMIT)

    def pinned_bits(self, constant: JavaObject) -> str:
        return self._immediate(Referent.PINNED, self.graph.name_of(constant), PINNED_LIMIT)

    def object_slot(self, constant: JavaObject) -> str:
        symbol = self._symbol(Referent.OBJECT_SLOT, self.graph.name_of(constant))
        self._declarations[f"@{symbol} = external hidden global i32, align 4"] = None
        return f"@{symbol}"

    def thread_local(self) -> str:
        symbol = self._symbol(Referent.THREAD_OFFSET, 0)
        self._declarations[f"@{symbol} = external hidden thread_local(localexec) global ptr"] = None
        return f"@{symbol}"

    def thread_offset(self) -> str:
        return self._immediate(Referent.THREAD_OFFSET, 0, PINNED_LIMIT)

    def routine(self, routine: Routine) -> str:
        symbol = self._symbol(Referent.ROUTINE, routine)
        self._declarations[f"declare hidden {self.machine.bare_convention} i64 @{symbol}()"] = None
        return f"@{symbol}"

    def _immediate(self, referent: Referent, index: int, limit: int) -> str:
        """A symbol whose address is the value, or else a word that holds the value."""
        symbol = self._symbol(referent, index)
        if not self.generation.has_absolute_immediates:
            self._declarations[f"@{POOL_PREFIX}{symbol} = external hidden constant i32, align 4"] = None
            return f"@{POOL_PREFIX}{symbol}"
        # Being "large" keeps it out of addresses that are relative to the code.
        bounds = self.metadata(f"!{{i64 0, i64 {limit}}}")
        self._declarations[f'@{symbol} = external hidden global i8, code_model "large", !absolute_symbol {bounds}'] = (
            None
        )
        return f"@{symbol}"

    def _symbol(self, referent: Referent, index: int) -> str:
        symbol = f"{referent.name.lower()}.{index:d}"
        self.referents[symbol] = (referent, index)
        return symbol
