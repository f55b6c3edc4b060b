"""Which locals will be read again, and as what. A set has one byte for each slot, with a bit for each kind of load."""

from functools import lru_cache

from samovar.compiler.bytecode.blocks import Span
from samovar.spec.layout import Kind
from samovar.spec.opcodes import Op

LOCAL_KINDS = (Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE, Kind.REFERENCE)  # In the order of their opcodes.
SLOT_BITS = 8
SLOT_MASK = 0xFF
ILOAD, ALOAD, ISTORE, ASTORE, IINC = map(int, (Op.ILOAD, Op.ALOAD, Op.ISTORE, Op.ASTORE, Op.IINC))


def mark_live_locals(spans: dict[int, Span], may_go_back: bool) -> None:
    """Set each instruction's `live`. One sweep is enough for code that only jumps forward."""
    changed = True
    while changed:
        changed = False
        for span in reversed(spans.values()):
            before = span.instructions[0].live
            live = 0
            for successor in span.successors:
                live |= successor.instructions[0].live
            for instruction in reversed(span.instructions):
                opcode = instruction.opcode
                if ILOAD <= opcode <= ALOAD:
                    live |= 1 << (instruction.operand * SLOT_BITS + opcode - ILOAD)
                elif ISTORE <= opcode <= ASTORE:
                    live &= ~(SLOT_MASK << instruction.operand * SLOT_BITS)
                elif opcode == IINC:
                    live |= 1 << instruction.operand[0] * SLOT_BITS
                for _, target in instruction.handlers:
                    live |= spans[target].instructions[0].live
                instruction.live = live
            changed |= may_go_back and live != before


@lru_cache(maxsize=1 << 14)
def dead_slots(live: int, slot_count: int) -> tuple[int, ...]:
    return tuple(slot for slot, kinds in enumerate(live.to_bytes(slot_count, "little")) if not kinds)


def live_kinds(live: int, slot_count: int) -> dict[int, Kind]:
    by_slot = enumerate(live.to_bytes(slot_count, "little"))
    return {slot: LOCAL_KINDS[kinds.bit_length() - 1] for slot, kinds in by_slot if kinds}


def assigned_slots(body: set[Span]) -> set[int]:
    instructions = [instruction for span in body for instruction in span.instructions]
    stored = {instruction.operand for instruction in instructions if ISTORE <= instruction.opcode <= ASTORE}
    return stored | {instruction.operand[0] for instruction in instructions if instruction.opcode == IINC}


def discards_operand(span: Span, spans: dict[int, Span]) -> bool:
    """Whether a block begins by dropping a reference, or by storing it in a local that is never read."""
    first = span.instructions[0]
    if first.opcode != ASTORE:
        return first.opcode == Op.POP
    following = span.instructions[1:] or spans[span.end].instructions
    return not following[0].live >> first.operand * SLOT_BITS & SLOT_MASK
