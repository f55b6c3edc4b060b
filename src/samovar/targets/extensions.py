"""What a target may tell the library's intrinsics of instructions that only some of its CPUs have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, NoReturn

from samovar.lowlevel import Address, Length, Ptr, Vector, u32, u64

BLOCK = 16  # The bytes that AES, and a carryless product, work on.
Halves = Annotated[Vector[u64], Length(2)]


def absent(*_arguments: object) -> NoReturn:
    raise NotImplementedError("the tier has no such instruction")


@dataclass(frozen=True, kw_only=True)
class Tier:
    """The vectors of some CPUs, and subset functions for what LLVM's own operations on them cannot say."""

    size: int  # In bytes.
    features: str = ""  # LLVM's names.
    is_present: Callable[[], bool] = absent
    blocks: int = 1  # How many the next two take at once, as pairs of u64 lanes.
    carryless: Callable[..., Any] = absent  # (left, right, which half of each: constants)
    aes_round: Callable[..., Any] = absent  # (blocks, key, is decrypting, is the last: constants)
    look_up: Callable[..., Any] = absent  # (two vectors of bytes, the indexes in them)
    add_product: Callable[..., Any] = absent  # (sums, left, right, is the high half: a constant) in lanes of 52 bits
    part_lanes: Callable[..., Any] = absent  # (i32 or i64, vector, mask): the lanes in the mask, and then the others.


BASELINE = Tier(size=16)


@dataclass(frozen=True, kw_only=True)
class Extensions:
    tiers: tuple[Tier, ...]  # The narrowest first. It takes single blocks, and has the next two functions.
    gather_bits: Callable[[int, int], int]  # As Long.compress.
    scatter_bits: Callable[[int, int], int]  # As Long.expand.

    has_sha: Callable[[], bool]
    sha1_block: Callable[[Ptr[u32], Address], None]  # (state, 64 bytes)
    sha256_block: Callable[[Ptr[u32], Address], None]
