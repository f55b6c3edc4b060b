"""Numbers as options write them: decimal or 0x digits, then perhaps k, m, g or t."""

from __future__ import annotations

MALFORMED = -1
LARGEST = (1 << 63) - 1
DIGITS = "0123456789abcdef"
UNITS = "kmgt"
BITS_PER_UNIT = 10


def parse_number(text: str) -> int:
    """The value of a number with no sign, or MALFORMED."""
    text = text.lower()
    radix = 16 if text.startswith("0x") else 10
    text = text.removeprefix("0x")
    shift = BITS_PER_UNIT * (UNITS.find(text[-1]) + 1) if text else 0
    if shift:
        text = text[:-1]
    if not text:
        return MALFORMED
    value = 0
    for character in text:
        digit = DIGITS.find(character)
        if not 0 <= digit < radix or value > (LARGEST - digit) // radix:
            return MALFORMED
        value = value * radix + digit
    return value << shift if value <= LARGEST >> shift else MALFORMED
