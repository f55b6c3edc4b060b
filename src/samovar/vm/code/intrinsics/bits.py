"""Gathering and scattering the bits under a mask, where the CPU has instructions for it.

A result that happens to equal DECLINED is only computed again.
"""

from samovar.lowlevel import i32, snippet, u32
from samovar.vm.code.intrinsics.wide import EXTENSIONS, wide_only


@wide_only
def gathered(bits: int, mask: int) -> int:
    assert EXTENSIONS is not None
    return EXTENSIONS.gather_bits(bits, mask)


@wide_only
def scattered(bits: int, mask: int) -> int:
    assert EXTENSIONS is not None
    return EXTENSIONS.scatter_bits(bits, mask)


@snippet
def compress_long(bits: int, mask: int) -> int:
    return gathered(bits, mask)


@snippet
def expand_long(bits: int, mask: int) -> int:
    return scattered(bits, mask)


@snippet
def compress_int(bits: i32, mask: i32) -> int:
    return gathered(bits, u32(mask))


@snippet
def expand_int(bits: i32, mask: i32) -> int:
    return scattered(bits, u32(mask))
