"""SHA-3 (FIPS 202). Each lane is a vector of its own, for the widest tier's 32 registers and three-way logic."""

from typing import Any

from samovar.lowlevel import Const, Ptr, Ref, build_time, i32, inline, snippet, splat, u8, u64
from samovar.spec.intrinsics import DECLINED
from samovar.targets.extensions import Halves, Tier
from samovar.vm.code.intrinsics.arrays import WORD, holds, word_at
from samovar.vm.code.intrinsics.wide import indexes, widest_only
from samovar.vm.heap.access import elements
from samovar.vm.linking.known import KnownClass

STATE = KnownClass("sun/security/provider/SHA3").field("state", "[J")
BLOCK_SIZE = KnownClass("sun/security/provider/DigestBase").field("blockSize", "I")
SIDE, ROUNDS = 5, 24


@build_time
def lane_moves() -> tuple[tuple[int, int], ...]:
    """Sections 3.2.2 and 3.2.3: for each lane, the lane that moves to it and its rotation."""
    rotations, x, y = {(0, 0): 0}, 1, 0
    for step in range(ROUNDS):
        rotations[x, y] = (step + 1) * (step + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % SIDE
    sources = [((x + 3 * y) % SIDE, x) for y in range(SIDE) for x in range(SIDE)]
    return tuple((x + SIDE * y, rotations[x, y]) for x, y in sources)


@build_time
def round_constants() -> tuple[u64, ...]:
    """Section 3.2.5: the output of a shift register, seven bits for each round."""
    constants, register = [0] * ROUNDS, 1
    for bit in range(7 * ROUNDS):
        constants[bit // 7] |= (register & 1) << 2 ** (bit % 7) - 1
        register = register << 1 ^ 0x171 * (register >> 7)
    return tuple(map(u64, constants))


MOVES, CONSTANTS = lane_moves(), round_constants()


@inline
def rotated(lane: Halves, count: Const[int]) -> Halves:
    return lane << count | lane >> 64 - count if count else lane


@build_time
def along_row(at: int, distance: int) -> int:
    return at - at % SIDE + (at + distance) % SIDE


@inline
def after_round(lanes: Any, constant: u64) -> Any:
    parities = [lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20] for x in indexes(SIDE)]
    changes = [parities[(x - 1) % SIDE] ^ rotated(parities[(x + 1) % SIDE], 1) for x in indexes(SIDE)]
    moved = [rotated(lanes[source] ^ changes[source % SIDE], count) for source, count in MOVES]
    return [
        moved[at] ^ (moved[along_row(at, 1)] ^ -1) & moved[along_row(at, 2)] ^ (0 if at else constant)
        for at in indexes(SIDE * SIDE)
    ]


@widest_only
def absorb(_tier: Const[Tier], state: Ptr[u64], data: Ref, start: int, size: int) -> int:
    for at in range(size // WORD):
        state[at] ^= word_at(elements(u8, data) + start + WORD * at)
    lanes = [splat(u64, 2, state[at]) for at in indexes(SIDE * SIDE)]
    for step in range(ROUNDS):
        lanes = after_round(lanes, CONSTANTS[step])
    for at, lane in enumerate(lanes):
        state[at] = lane.lane(0)
    return 0


@snippet
def sha3_block(digest: Ref, data: Ref, start: i32) -> int:
    if not holds(data, u8, start, BLOCK_SIZE.get(digest)):
        return DECLINED
    return absorb(elements(u64, STATE.get(digest)), data, start, BLOCK_SIZE.get(digest))
