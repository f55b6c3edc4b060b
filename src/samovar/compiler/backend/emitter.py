"""Writes one LLVM function as text, and knows what each graph value is called at the current point.

A reference is an LLVM pointer in the collector's address space, `%R`, whose bits are the 32-bit reference. It is never
dereferenced: `address` derives a plain pointer, which is forgotten at the next safepoint. A safepoint gives every live
reference a new name, so nothing that was computed from the old one can be reused.
"""

from samovar.compiler.backend.snippets import Snippets
from samovar.compiler.backend.symbols import Symbols
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass, JavaMethod, JavaObject
from samovar.compiler.graph.nodes import CONDITION, DOUBLE, FLOAT, INT, LONG, REFERENCE, Node
from samovar.spec.layout import REFERENCE_SHIFT, Kind

TYPES = {CONDITION: "i1", INT: "i32", LONG: "i64", FLOAT: "float", DOUBLE: "double", REFERENCE: "%R"}
THREAD, MUTATOR = object(), object()  # Their keys among derived values.
NEWEST = object()  # The key of the last object allocated, which is young until the next safepoint.
RARELY = 1e-6
WEIGHT_SCALE = 1 << 20


class Emitter:
    def __init__(self, symbols: Symbols, snippets: Snippets, is_thorough: bool) -> None:
        self.is_thorough = is_thorough  # LLVM's full pipeline will run.
        self.symbols = symbols
        self.snippets = snippets
        self.lines: list[str] = []
        self.label = "entry"
        self.primitives: dict[Node, str] = {}
        self.references: dict[Node, str] = {}  # Those that are live here.
        self.derived: dict[object, str] = {}  # Addresses and loaded constants, good until the next safepoint.
        self._count = 0

    def fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def emit(self, instruction: str) -> str:
        """Add an instruction that has a result, and name that."""
        self._count += 1
        name = f"%t{self._count}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.lines.append(instruction)

    def start(self, label: str) -> None:
        self.label = label
        self.lines.append(f"{label}:")

    def branch(self, condition: str, if_true: str, if_false: str, probability: float) -> None:
        self.do(f"br i1 {condition}, label %{if_true}, label %{if_false}, {self.weights(probability, 1 - probability)}")

    def weights(self, *probabilities: float) -> str:
        listed = ", ".join([f"i32 {int(probability * WEIGHT_SCALE) or 1}" for probability in probabilities])
        return "!prof " + self.symbols.metadata(f'!{{!"branch_weights", {listed}}}')

    def call_llvm(self, result: str, function: str, *arguments: str) -> str:
        """Call one of LLVM's intrinsics, which its parser declares."""
        return self.emit(f"call {result} @llvm.{function}({', '.join(arguments)})")

    def snippet(self, name: str, *arguments: str) -> str:
        """Inline a subset function, and name its result."""
        template = self.snippets[name]
        if template.context:
            arguments = (self.thread() if template.context == "thread" else self._mutator(), *arguments)
        self.symbols.declare_all(template.declarations)
        prefix = self.fresh("s") + "."
        self.lines.append(template.text.format(*arguments, p=prefix, here=self.label))
        if template.last_label:
            self.label = prefix + template.last_label
        return template.result.format(*arguments, p=prefix)

    def thread(self) -> str:
        """The current Thread. A virtual thread may be on another after any call."""
        name = self.derived.get(THREAD)
        if name is None:
            name = self.derived[THREAD] = self.emit(
                f"load ptr, ptr {self._thread_slot()}, {self.symbols.alias_tag('self')}"
            )
        return name

    def _mutator(self) -> str:
        if MUTATOR not in self.derived:
            self.derived[MUTATOR] = self.snippet("mutator_of")
        return self.derived[MUTATOR]

    def _thread_slot(self) -> str:
        reading = self.symbols.generation.read_thread_pointer
        if not reading:
            return self.symbols.thread_local()
        base = "%" + self.fresh("thread")
        self.do(reading.replace("%result", base))
        offset = self.emit(f"sext i32 {self._immediate(self.symbols.thread_offset(), 'i32')} to i64")
        return self.emit(f"inttoptr i64 {self.emit(f'add i64 {base}, {offset}')} to ptr")

    def define(self, node: Node, name: str) -> None:
        (self.references if node.kind is REFERENCE else self.primitives)[node] = name

    def value(self, node: Node) -> str:
        name = (self.references if node.kind is REFERENCE else self.primitives).get(node)
        if name is not None:
            return name
        if node.operation is op.CONSTANT:
            return constant_text(node.kind, node.data)
        if node.operation is op.OBJECT:
            return self._object(node.data)
        if node.operation is op.CLASS:
            return self.metadata_bits(node.data)
        raise LookupError(f"{node} ({node.operation.name}) is used where it is not defined")

    def typed(self, node: Node) -> str:
        return f"{TYPES[node.kind]} {self.value(node)}"

    def metadata_bits(self, entity: JavaClass | JavaMethod) -> str:
        return self._immediate(self.symbols.metadata_address(entity), "i32")

    def metadata_word(self, entity: JavaClass | JavaMethod) -> str:
        return self._immediate(self.symbols.metadata_address(entity), "i64")

    def metadata_pointer(self, entity: JavaClass | JavaMethod) -> str:
        return self.emit(f"inttoptr i64 {self.metadata_word(entity)} to ptr")

    def class_pointer(self, node: Node) -> str:
        """The Class that an int holds."""
        return self.emit(f"inttoptr i32 {self.value(node)} to ptr")

    def _immediate(self, symbol: str, kind: str) -> str:
        if self.symbols.generation.has_absolute_immediates:
            return f"ptrtoint (ptr {symbol} to {kind})"
        loaded = self.emit(f"load i32, ptr {symbol}, !invariant.load !{{}}")
        return loaded if kind == "i32" else self.emit(f"zext i32 {loaded} to {kind}")

    def _object(self, constant: JavaObject) -> str:
        name = self.derived.get(constant)
        if name is None:
            if constant.pinned:
                name = self.emit(f"inttoptr i64 {self._immediate(self.symbols.pinned_bits(constant), 'i64')} to %R")
            else:
                slot = self.symbols.object_slot(constant)
                name = self.reference(self.emit(f"load i32, ptr {slot}, {self.symbols.alias_tag('constants')}"))
            self.derived[constant] = name
        return name

    def reference(self, bits: str) -> str:
        return self.emit(f"inttoptr i32 {bits} to %R")

    def bits(self, node: Node) -> str:
        """A reference as it is stored."""
        return self.emit(f"ptrtoint %R {self.value(node)} to i32")

    def address_bits(self, node: Node) -> str:
        wide = self.emit(f"ptrtoint %R {self.value(node)} to i64")
        return self.emit(f"shl nuw nsw i64 {wide}, {REFERENCE_SHIFT}")

    def address(self, node: Node, offset: int = 0) -> str:
        name = self.value(node)
        start = self.derived.get(name)
        if start is None:
            start = self.derived[name] = self.emit(f"inttoptr i64 {self.address_bits(node)} to ptr")
        return self.emit(f"getelementptr inbounds i8, ptr {start}, i64 {offset}") if offset else start

    def integer(self, node: Node) -> tuple[str, str]:
        """The value's bits, as a type and a name."""
        if node.kind is REFERENCE:
            return "i32", self.bits(node)
        if node.kind is FLOAT:
            return "i32", self.emit(f"bitcast float {self.value(node)} to i32")
        if node.kind is DOUBLE:
            return "i64", self.emit(f"bitcast double {self.value(node)} to i64")
        return TYPES[node.kind], self.value(node)

    def word(self, node: Node) -> str:
        """The value as it travels in a call."""
        if node.kind is REFERENCE:
            return self.emit(f"ptrtoint %R {self.value(node)} to i64")
        kind, name = self.integer(node)
        return name if kind == "i64" else self.emit(f"zext {kind} {name} to i64")

    def from_word(self, word: str, kind: Kind) -> str:
        if kind is LONG:
            return word
        if kind is DOUBLE:
            return self.emit(f"bitcast i64 {word} to double")
        low = self.emit(f"trunc i64 {word} to i32")
        if kind is FLOAT:
            return self.emit(f"bitcast i32 {low} to float")
        return self.reference(low) if kind is REFERENCE else low


def constant_text(kind: Kind, bits: int) -> str:
    if kind is REFERENCE:
        return "null"
    if kind is FLOAT:
        return f"bitcast (i32 {bits} to float)"
    if kind is DOUBLE:
        return f"0x{bits % (1 << 64):016X}"
    if kind is CONDITION:
        return "true" if bits else "false"
    return str(bits)
