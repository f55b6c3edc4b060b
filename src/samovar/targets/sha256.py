"""SHA-256's round constants, for the targets that have instructions for it (FIPS 180-4, 4.2.2)."""

ROUNDS = 64
_PRIMES = [number for number in range(2, 312) if all(number % factor for factor in range(2, number))]

# The first 32 bits of the fraction of each prime's cube root, in fours.
_CONSTANTS = [int(prime ** (1 / 3) % 1 * 2**32) for prime in _PRIMES]
ROUND_CONSTANTS = tuple(tuple(_CONSTANTS[first : first + 4]) for first in range(0, ROUNDS, 4))
