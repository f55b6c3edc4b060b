"""What stands in for identity: `==` and the hash go by a value's cells. Neither recurses, so a long chain is safe."""

from __future__ import annotations

from samovar.lowlevel import List, Ref, cold, inline, local, no_safepoint, reinterpret, snippet, u32, u64
from samovar.spec.layout import HEADER_SIZE, KIND_SHIFTS, Kind
from samovar.vm.exceptions import Thrown, java_error
from samovar.vm.heap.access import field_at, load_ref
from samovar.vm.linking.classes import class_of
from samovar.vm.threads.status import identity_hash, offer_hash, peek_identity_hash
from samovar.vm.value_classes.bits import read_bits
from samovar.vm.value_classes.forms import Cell, ValueForm

IDENTITY_EXCEPTION = "java/lang/IdentityException"
MIXER = 0x9E37_79B9_7F4A_7C15


@snippet
def is_value(ref: Ref) -> bool:
    return bool(ref) and class_of(ref).value is not None


@inline
def may_be_same(first: Ref, second: Ref) -> bool:
    """For two references that differ: whether their cells have to decide."""
    return is_value(first) and bool(second) and class_of(first) is class_of(second)


@snippet
def are_same(first: Ref, second: Ref) -> bool:
    """Java's `==`. Every lookup in a hash table comes here, and one word tells most keys apart."""
    if first == second or not may_be_same(first, second):
        return first == second
    form = reinterpret(ValueForm, class_of(first).value)
    if _difference(first, second, form.telling_offset) & form.telling_bits:
        return False
    return form.is_told_by_word or _have_same_cells(first, second)


@inline
def _difference(first: Ref, second: Ref, offset: int) -> u64:
    return field_at(u64, first, offset)[0] ^ field_at(u64, second, offset)[0]


@inline
def _bits(value: Ref, cell: Cell) -> u64:
    return read_bits(value.address + HEADER_SIZE + cell.offset, 1 << KIND_SHIFTS[cell.kind])


@no_safepoint
def _have_same_cells(first: Ref, second: Ref) -> bool:
    """What needs no list of pairs is settled first."""
    for cell in reinterpret(ValueForm, class_of(first).value).cells:
        if _bits(first, cell) != _bits(second, cell):
            return cell.kind == Kind.REFERENCE and _have_same_nested_cells(first, second)
    return True


@cold
@no_safepoint
def _have_same_nested_cells(first: Ref, second: Ref) -> bool:
    with local(List[u32]) as pairs:
        while True:
            form = class_of(first).value
            assert form is not None
            for cell in form.cells:
                if cell.kind != Kind.REFERENCE:
                    if _bits(first, cell) != _bits(second, cell):
                        return False
                    continue
                left = load_ref(first, HEADER_SIZE + cell.offset)
                right = load_ref(second, HEADER_SIZE + cell.offset)
                if left != right:
                    if not may_be_same(left, right):
                        return False
                    pairs.append(left.bits)
                    pairs.append(right.bits)
            if len(pairs) == 0:
                return True
            second = Ref.from_bits(pairs.pop())
            first = Ref.from_bits(pairs.pop())


@cold
@no_safepoint
def assign_value_hash(value: Ref) -> None:
    """Hash the values that it refers to first. Each keeps its hash in its header, as any object does."""
    with local(List[u32]) as pending:
        pending.append(value.bits)
        while len(pending):
            current = Ref.from_bits(pending[len(pending) - 1])
            form = class_of(current).value
            assert form is not None
            count = len(pending)
            state = u64(class_of(current).name.hash)
            for cell in form.cells:
                if cell.kind != Kind.REFERENCE:
                    state ^= _bits(current, cell)
                elif held := load_ref(current, HEADER_SIZE + cell.offset):
                    if is_value(held) and peek_identity_hash(held) == 0:
                        pending.append(held.bits)
                    else:
                        state ^= u64(identity_hash(held))
                state = (state ^ state >> 32) * u64(MIXER)
            if len(pending) == count:
                offer_hash(current, u32(state >> 32))
                pending.pop()


@cold
def needs_identity(value: Ref, purpose: str) -> Thrown:
    return java_error(IDENTITY_EXCEPTION, f"Cannot {purpose} an instance of value class {class_of(value)}")


def require_identity(monitor: Ref) -> None:
    if is_value(monitor):
        raise needs_identity(monitor, "synchronize on")
