"""An object's status word: its lock and its identity hash.

    31             9      8      7          2      1        0
    | hash (0: none) | CONTENDED | more hash | AWAITED | LOCKED |

While an object is locked, only its owner writes the low byte, so the owner unlocks it with a plain store. An object
that is locked when it gets its hash therefore gets no bits there.
"""

from __future__ import annotations

from samovar.lowlevel import Ptr, Ref, cold, inline, no_safepoint, reinterpret, snippet, target, u8, u32, unlikely
from samovar.spec.layout import STATUS_OFFSET
from samovar.vm.launch.options import Sharing, options
from samovar.vm.threads.thread import current_thread

LOCKED = 1 << 0
AWAITED = 1 << 1  # A thread may be in Object.wait.
CONTENDED = 1 << 8  # A thread sleeps until the object is unlocked, and none is awake to try again.
HASH_SHIFT = 9
MORE_HASH = 0xFF & ~(LOCKED | AWAITED)
MORE_HASH_SHIFT = 32 - HASH_SHIFT - 2  # Puts those bits above the others.
ARCHIVED_BITS = (1 << 32 - HASH_SHIFT) - 1
HASH_SPREAD = 0x61C8_8647  # Odd, so that it maps the stored bits one to one onto 31, and only zero to zero.
HASH_MASK = 0x7FFF_FFFF


@inline
def status_word(obj: Ref) -> Ptr[u32]:
    return reinterpret(Ptr[u32], obj.address + STATUS_OFFSET)


@inline
def status_byte(obj: Ref, significance: int) -> Ptr[u8]:
    return obj.address + (STATUS_OFFSET + (3 - significance if target().is_big_endian else significance))


@inline
def lock_byte(obj: Ref) -> Ptr[u8]:
    return status_byte(obj, 0)


@inline
def is_contended(obj: Ref) -> bool:
    """It reads one byte: the whole word would have to wait for the store that has just unlocked it."""
    return status_byte(obj, 1).load_relaxed() & CONTENDED >> 8 != 0


@snippet
def peek_identity_hash(obj: Ref) -> int:
    """Zero until the object has one."""
    status = status_word(obj).load_relaxed()
    return (status >> HASH_SHIFT | (status & MORE_HASH) << MORE_HASH_SHIFT) * HASH_SPREAD & HASH_MASK


@inline
def identity_hash(obj: Ref) -> int:
    code = peek_identity_hash(obj)
    return assign_hash(obj) if unlikely(code == 0) else code


@cold
@no_safepoint
def assign_hash(obj: Ref) -> int:
    from samovar.vm.value_classes.identity import assign_value_hash, is_value

    if is_value(obj):
        assign_value_hash(obj)
    else:
        # The archive keeps only the bits above the low byte, since its objects may be locked when they get them back.
        offer_hash(obj, next_random() & (ARCHIVED_BITS if options.sharing == Sharing.DUMP else -1))
    return peek_identity_hash(obj)


def offer_hash(obj: Ref, bits: int) -> None:
    """Give the object a hash, unless it has one."""
    word = status_word(obj)
    while (status := word.load_relaxed()) >> HASH_SHIFT == 0:
        more = bits >> MORE_HASH_SHIFT & MORE_HASH if status & LOCKED == 0 else 0
        word.compare_exchange(status, status | max(u32(bits << HASH_SHIFT), 1 << HASH_SHIFT) | more)


def next_random() -> int:
    """Marsaglia's 32-bit xorshift."""
    thread = current_thread()
    state = thread.hash_seed
    state ^= u32(state << 13)
    state ^= state >> 17
    state ^= u32(state << 5)
    thread.hash_seed = state
    return state
