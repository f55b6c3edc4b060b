"""Finds the loops that are better parsed as straight code."""

from samovar.compiler.bytecode.blocks import BRANCHES, Span
from samovar.compiler.bytecode.liveness import assigned_slots
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Node
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.merging import Values
from samovar.compiler.profile import BRANCH, ENOUGH_SAMPLES, LOOP, Profile
from samovar.spec.opcodes import Op
from samovar.spec.traps import Reason

LONGEST_PEELED = 40  # Instructions in the loop.
SHORT_ARRAY = 8
ARRAY_STORES = range(Op.IASTORE, Op.SASTORE + 1)


def never_goes_round(profile: Profile, header: Span) -> bool:
    """As with a retry that was never needed. Without phis, what is known before the loop is known in it."""
    if profile.count(header.bci, LOOP) < ENOUGH_SAMPLES or profile.has_trapped(header.bci, Reason.UNREACHED):
        return False
    return not any(
        _may_have_run(profile, latch, header) for latch in header.predecessors if latch.order >= header.order
    )


def _may_have_run(profile: Profile, source: Span, target: Span) -> bool:
    last = source.instructions[-1]
    if last.opcode in BRANCHES and not last.handlers:
        not_taken, taken = profile.counts(last.bci, BRANCH) or (1, 1)
        return (taken > 0 and last.operand == target.bci) or (not_taken > 0 and source.end == target.bci)
    is_straight = len(source.successors) == len(source.predecessors) == 1 and source.body is None
    return not is_straight or _may_have_run(profile, source.predecessors[0], source)


def walks_new_objects(builder: Builder, header: Span, body: set[Span], local_values: Values, first_number: int) -> bool:
    """Whether a small loop follows a chain of objects just built, such as a stream's stages, or a short new array.

    One of numbers must have come from the caller, as variable arguments do: its number is at most `first_number`.
    """
    fresh = {
        slot: value for slot, value in enumerate(local_values) if value in builder.unescaped and not value.data.is_value
    }
    if not fresh or any(span.body is not None and span is not header for span in body):
        return False
    if sum(len(span.instructions) for span in body) > LONGEST_PEELED:
        return False
    if not assigned_slots(body).isdisjoint(fresh):
        return True
    # Other loops over numbers are unrolled later, when they have been seen to be cheap.
    only_reads = not any(each.opcode in ARRAY_STORES for span in body for each in span.instructions)
    arrays = filter(_is_short_array, filter(None, fresh.values()))
    return any(array.data.component or (only_reads and array.number <= first_number) for array in arrays)


def _is_short_array(value: Node) -> bool:
    length = value.inputs[0] if value.operation is op.NEW_ARRAY else None
    return length is not None and length.operation is op.CONSTANT and length.data <= SHORT_ARRAY
