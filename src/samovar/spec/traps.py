"""Why compiled code goes back to the interpreter."""

from enum import IntEnum


class Reason(IntEnum):
    """The VM keeps one bit for each at every bci, and the compiler does not repeat a speculation that has failed."""

    UNREACHED = 0  # The profile never saw this path.
    UNRESOLVED = 1  # A constant, a call site or a class was not ready.
    RECEIVER = 2  # An object had another class than the profile saw.
    NULL = 3
    RANGE = 4
    CAST = 5
    ARITHMETIC = 6  # A zero divisor or a negative length.
    PREDICATE = 7  # A check that was hoisted out of a loop.
    INTRINSIC = 8  # A case that an intrinsic leaves to the real method.
    EXCEPTION = 9  # An exception reached a frame whose handler was not compiled.
    SHARED = 10  # One of several guards that share an exit. Next time each gets its own.
    LOOP_EXIT = 11  # Code for one loop has reached its end.
    FLAT = 12  # An array's elements did not lie as was guessed.
    NULL_VALUE = 13  # A flat value was null.
