from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from samovar.lowlevel import Error, u64, variable
from tests.lowlevel.programs.numbers import opaque

trace = variable(int)


class Full(Error):
    pass


class Overflowing(Full):
    pass


class Empty(Error):
    pass


def note(digit: int) -> None:
    trace.value = trace.value * 10 + digit


def noted() -> int:
    digits, trace.value = trace.value, 0
    return digits


def error_for(choice: int) -> Error:
    return Overflowing() if choice == 1 else Empty()


def attempt(choice: int) -> tuple[int, str]:
    if choice:
        raise error_for(choice)
    return 7, "seven"


def classify(choice: int) -> int:
    try:
        number, _ = attempt(choice)
    except Full:
        note(1)
        return -1
    else:
        note(2)
    finally:
        note(3)
    return number


def check_exceptions() -> None:
    assert classify(0) == 7 and noted() == 23
    assert classify(1) == -1 and noted() == 13
    try:
        classify(2)
    except (Full, Empty):
        note(4)
    assert noted() == 34


def check_reraise() -> None:
    with suppress(Empty, Full):
        try:
            attempt(2)
        except Empty:
            with suppress(Full, Empty):
                attempt(1)
            note(1)
            raise
        note(2)
    assert noted() == 1


def guarded(limit: int) -> Iterator[int]:
    try:
        yield from range(limit)
        yield 9
    except Error:
        note(7)
    finally:
        note(8)


def check_generators() -> None:
    for digit in guarded(opaque(4)):
        if digit < 2:
            continue
        note(digit)
    assert noted() == 2398
    for digit in guarded(4):
        if digit == 1:
            break
    else:
        note(5)
    assert noted() == 8
    with suppress(Error):
        for digit in guarded(4):
            attempt(digit)
    assert noted() == 8


@contextmanager
def bracket() -> Iterator[int]:
    note(1)
    yield 5
    note(2)


@contextmanager
def swallowing() -> Iterator[None]:
    try:
        yield
    except Error:
        note(6)


def leave_early(choice: int) -> int:
    for _ in range(2):
        with bracket() as five, bracket():
            if choice == 0:
                return five
            if choice == 1:
                break
            if choice == 2:
                continue
        note(3)
    return 0


def check_context_managers() -> None:
    assert leave_early(0) == 5 and noted() == 1122
    assert leave_early(1) == 0 and noted() == 1122
    assert leave_early(2) == 0 and noted() == 11221122
    assert leave_early(3) == 0 and noted() == 1122311223
    with swallowing(), bracket():
        raise Empty()
    assert noted() == 16


def check_ranges() -> None:
    for digit in reversed(range(1, opaque(9), 3)):
        note(digit)
    for position, digit in enumerate(range(9, 4, opaque(-2)), 1):
        note(position)
        note(digit)
    assert noted() == 741192735
    assert sum(n * n for n in range(opaque(4)) if n != 2) == 10
    assert any(n == 3 for n in range(opaque(4))) and not all(n < 3 for n in range(opaque(4)))


def size_name(size: int) -> str:
    match size:
        case 0:
            return "none"
        case 1 | 2:
            return "few"
        case other if other < 0:
            return "debt"
        case _:
            return "many"


def check_match() -> None:
    assert (size_name(0), size_name(2), size_name(-4), size_name(9)) == ("none", "few", "debt", "many")


def halvings(value: int) -> int:
    count = 0
    while value := value // 2:
        count += 1
    return count


def top_bits(value: int) -> int:
    value = u64(value)
    return value >> 60


def check_rebinding() -> None:
    assert halvings(8) == 3 and top_bits(-1) == 15
    last = 0
    for last in range(opaque(3)):
        note(last)
    assert last == 2 and noted() == 12


def check_assignment() -> None:
    first, second = opaque(1), opaque(2)
    first, second = second, first + second
    while (second := second - 1) > 0:
        first *= 2
    assert (first, second) == (8, 0)
    first = f"{first}"
    assert first == "8"
