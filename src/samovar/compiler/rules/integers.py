"""The rules for ints and longs. Each is proved for both widths by tests/compiler/test_rules.py.

A rule belongs here only if it helps the graph's own passes, by deciding a check or showing two values to be equal: LLVM
tidies the arithmetic afterwards. None may make the code larger, and so applying them always ends.
"""

from samovar.compiler.rules.patterns import Domain, Rule, Variable, below, less, unsigned_shift

X, Y = Variable("x"), Variable("y")
N, LENGTH = Variable("n", Domain.NON_NEGATIVE), Variable("length", Domain.NON_NEGATIVE)
C, D = Variable("c", Domain.CONSTANT), Variable("d", Domain.CONSTANT)
S = Variable("s", Domain.COUNT)


IDENTITIES = [
    *(Rule(pattern, X) for pattern in (X + 0, X - 0, X * 1, X // 1, X & -1, X | 0, X ^ 0, X & X, X | X)),
    *(Rule(pattern, X) for pattern in (X << 0, X >> 0, unsigned_shift(X, 0))),
    *(Rule(pattern, 0) for pattern in (X * 0, X & 0, X % 1, X - X, X ^ X)),
]

# Constants gather on the right, where range checks, counters and merging look for them.
CONSTANTS = [
    Rule(X - C, X + -C),
    Rule((X + C) + D, X + (C + D)),
    Rule((X * C) * D, X * (C * D)),
    Rule((X & C) & D, X & (C & D)),
]

# Once calls are inlined, an end is often a start plus a length, and the start is then taken off again.
CANCELLATIONS = [
    Rule((X + Y) - X, Y),
    Rule((X - Y) + Y, X),
    Rule(X - (X - Y), Y),
    Rule((X + C) - (X + D), C - D),
    Rule((X ^ Y) ^ Y, X),
]

# What is left of each check does not depend on the index, so it is often known already, or can leave a loop.
RANGE_CHECKS = [
    # table[hash & (table.length - 1)]. Masking only clears bits, so the index is at most length - 1.
    Rule(below(X & (LENGTH + -1), LENGTH), less(0, LENGTH)),
    # table[(hash & MAX_VALUE) % table.length]
    Rule(below(N % LENGTH, LENGTH), less(0, LENGTH)),
    # table[word >>> 24], in a table that is known to be long enough.
    Rule(below(unsigned_shift(X, S), C), below(0, C), when=below(unsigned_shift(-1, S), C)),
]

RULES = IDENTITIES + CONSTANTS + CANCELLATIONS + RANGE_CHECKS
