"""The round constants of SHA-256 and SHA-512 (FIPS 180-4, 4.2)."""

PRIMES = [number for number in range(2, 410) if all(number % factor for factor in range(2, number))]


def cube_root_fractions(count: int, bits: int) -> list[int]:
    """The first bits of the fraction of each prime's cube root."""
    return [_cube_root(prime << 3 * bits) % (1 << bits) for prime in PRIMES[:count]]


def _cube_root(number: int) -> int:
    root = 0
    for bit in reversed(range(number.bit_length() // 3 + 1)):
        if (root | 1 << bit) ** 3 <= number:
            root |= 1 << bit
    return root


_CONSTANTS = cube_root_fractions(64, 32)
ROUND_CONSTANTS = tuple(tuple(_CONSTANTS[first : first + 4]) for first in range(0, len(_CONSTANTS), 4))
