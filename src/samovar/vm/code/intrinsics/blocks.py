"""Vectors of 16-byte blocks, as many as a tier's instructions for ciphers and carryless products take at once."""

from typing import Any, TypeAlias

from samovar.lowlevel import Address, Const, build_time, inline, load_vector, reinterpret, u8, u64
from samovar.targets.extensions import BLOCK, Halves, Tier
from samovar.vm.code.intrinsics.wide import lanes_of

WAYS = 4  # Vectors that are worked on at once, to hide the instructions' latency.

Blocks: TypeAlias = Any  # A vector with two u64 lanes for each block, whose count depends on the tier.


@build_time
def in_each_block(tier: Tier, order: tuple[int, ...]) -> tuple[int, ...]:
    """A shuffle that orders every block's lanes alike."""
    return tuple(len(order) * block + lane for block in range(tier.blocks) for lane in order)


@inline
def blocks_at(tier: Const[Tier], data: Address) -> Blocks:
    return reinterpret(lanes_of(u64, 2 * tier.blocks), load_vector(data, BLOCK * tier.blocks))


@inline
def store_blocks(tier: Const[Tier], blocks: Blocks, data: Address) -> None:
    reinterpret(lanes_of(u8, BLOCK * tier.blocks), blocks).store(data)


@inline
def shuffled_bytes(tier: Const[Tier], blocks: Blocks, order: Const[tuple[int, ...]]) -> Blocks:
    shuffled = reinterpret(lanes_of(u8, BLOCK * tier.blocks), blocks).shuffle(0, in_each_block(tier, order))
    return reinterpret(lanes_of(u64, 2 * tier.blocks), shuffled)


@inline
def repeated(tier: Const[Tier], block: Halves) -> Blocks:
    return block.shuffle(0, (0, 1) * tier.blocks)


@inline
def block_of(blocks: Blocks, index: Const[int]) -> Halves:
    return blocks.shuffle(0, (2 * index, 2 * index + 1))  # type: ignore[no-any-return]
