"""jdk.internal.misc.Unsafe's accesses and fences as graph nodes."""

from collections.abc import Callable

from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, REFERENCE, VOID, Node
from samovar.compiler.graph.operations import Access, Operation, Ordering
from samovar.compiler.parser import arithmetic, values
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.scope import Scope
from samovar.spec.layout import KIND_LETTERS, VALUE_KINDS, Kind
from samovar.spec.traps import Reason

OWNER = "jdk/internal/misc/Unsafe"
PLACE = "Ljava/lang/Object;J"
LOADS = {"": Ordering.PLAIN, "Opaque": Ordering.OPAQUE, "Acquire": Ordering.ACQUIRE, "Volatile": Ordering.VOLATILE}
STORES = {"": Ordering.PLAIN, "Opaque": Ordering.OPAQUE, "Release": Ordering.RELEASE, "Volatile": Ordering.VOLATILE}
WIDE_PRIMITIVES = frozenset(VALUE_KINDS) - {Kind.BOOLEAN, Kind.BYTE, REFERENCE}
UPDATES = ("", "Acquire", "Release")
FENCES = {
    "load": Ordering.ACQUIRE,
    "store": Ordering.RELEASE,
    "storeStore": Ordering.RELEASE,
    "full": Ordering.VOLATILE,
}

Expansion = Callable[..., Node | None]  # Takes the scope, then the arguments.


def raw_access(builder: Builder, operation: Operation, access: Access, operands: list[Node]) -> Node:
    if access.kind is REFERENCE:
        values.require_plain_places(builder, operands[0], Reason.INTRINSIC)
        if operation is op.COMPARE_EXCHANGE:
            values.require_identity(builder, operands[2], Reason.INTRINSIC)
    elif access.ordering is Ordering.PLAIN:
        access = access._replace(reach=_reach_of(builder, operands[0]))
    result = builder.emit(operation, VOID if operation is op.STORE_RAW else STACK_KINDS[access.kind], operands, access)
    builder.escape(operands)
    if operation is op.STORE_RAW and access.reach is not VOID:
        builder.note_stores(access.reach)
    elif operation is not op.LOAD_RAW:
        builder.note_effect()
    elif access.ordering is not Ordering.PLAIN:
        builder.forget_memory()
    return result


def _reach_of(builder: Builder, base: Node) -> Kind:
    klass = builder.type_of(base)[0]
    kind = Kind.BYTE if base is builder.null else VOID if klass is None else klass.element_kind
    return kind if kind is Kind.BYTE or (kind in WIDE_PRIMITIVES and builder.is_non_null(base)) else VOID


def _load(access: Access) -> Expansion:
    def expansion(scope: Scope, _unsafe: Node, base: Node, offset: Node) -> Node:
        builder = scope.builder
        value = raw_access(builder, op.LOAD_RAW, access, [base, offset])
        if access.kind is Kind.BOOLEAN:
            return arithmetic.convert(builder, arithmetic.compare(builder, "ne", value, builder.zero), INT)
        return value

    return expansion


def _store(access: Access) -> Expansion:
    def expansion(scope: Scope, _unsafe: Node, *operands: Node) -> None:
        raw_access(scope.builder, op.STORE_RAW, access, list(operands))

    return expansion


def _update(operation: Operation, access: Access) -> Expansion:
    return lambda scope, _unsafe, *operands: raw_access(scope.builder, operation, access, list(operands))


def _compare_and_set(access: Access) -> Expansion:
    def expansion(scope: Scope, _unsafe: Node, base: Node, offset: Node, expected: Node, new: Node) -> Node:
        builder = scope.builder
        old = raw_access(builder, op.COMPARE_EXCHANGE, access, [base, offset, expected, new])
        return arithmetic.convert(builder, arithmetic.compare(builder, "eq", old, expected), INT)

    return expansion


def _fence(ordering: Ordering) -> Expansion:
    def expansion(scope: Scope, _unsafe: Node) -> None:
        scope.builder.emit(op.FENCE, VOID, [], ordering)
        scope.builder.forget_memory()

    return expansion


def _accessors(kind: Kind) -> dict[str, Expansion]:
    name = kind.name.capitalize()
    value = "Ljava/lang/Object;" if kind is REFERENCE else KIND_LETTERS[kind]
    table = {f"get{name}{mode}({PLACE}){value}": _load(Access(kind, 0, order)) for mode, order in LOADS.items()}
    table |= {f"put{name}{mode}({PLACE}{value})V": _store(Access(kind, 0, order)) for mode, order in STORES.items()}
    if kind in (Kind.CHAR, Kind.SHORT, INT, LONG):
        table[f"get{name}Unaligned({PLACE}){value}"] = _load(Access(kind))
        table[f"put{name}Unaligned({PLACE}{value})V"] = _store(Access(kind))
    if kind in (Kind.BYTE, Kind.SHORT, INT, LONG, REFERENCE):
        atomic = Access(kind, 0, Ordering.VOLATILE)
        table[f"compareAndSet{name}({PLACE}{value}{value})Z"] = _compare_and_set(atomic)
        for mode in (*UPDATES, "Plain"):
            table[f"weakCompareAndSet{name}{mode}({PLACE}{value}{value})Z"] = _compare_and_set(atomic)
        for mode in UPDATES:
            table[f"compareAndExchange{name}{mode}({PLACE}{value}{value}){value}"] = _update(
                op.COMPARE_EXCHANGE, atomic
            )
            table[f"getAndSet{name}{mode}({PLACE}{value}){value}"] = _update(op.EXCHANGE, atomic)
            if kind is not REFERENCE:
                table[f"getAndAdd{name}{mode}({PLACE}{value}){value}"] = _update(op.FETCH_ADD, atomic)
    return table


EXPANSIONS = {f"{OWNER}.{key}": expansion for kind in VALUE_KINDS for key, expansion in _accessors(kind).items()}
EXPANSIONS |= {f"{OWNER}.{name}Fence()V": _fence(ordering) for name, ordering in FENCES.items()}
