from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from samovar.lowlevel import Const, Ptr, Variable, i8, inline, local_array, reinterpret, size_of, u16, variable
from tests.lowlevel.programs.numbers import opaque, real

T = TypeVar("T")


class Operation(NamedTuple):
    name: str
    apply: Callable[[int], int]


@dataclass(frozen=True)
class Gauge:
    step: int
    level: Variable[int]

    def raise_by(self, count: int) -> int:
        self.level.value += count * self.step
        return self.level.value


def scaler(factor: int) -> Callable[[int], int]:
    def scale(value: int) -> int:
        return value * factor

    return scale


def storer(kind: type[int]) -> Callable[[int], int]:
    @inline
    def narrow(value: kind) -> int:
        return value

    return narrow


OPERATIONS = (Operation("double", scaler(2)), Operation("triple", scaler(3)), Operation("negate", lambda x: -x))
SIGNED, UNSIGNED = storer(i8), storer(u16)
NAMES = {3: "three", 70000: "many"}
GAUGE = Gauge(3, variable(int, 1))


def first_of(kind: type[T], start: Ptr[int]) -> T:
    return reinterpret(Ptr[kind], start)[0]


def repeated(count: Const[int], value: T) -> T:
    return local_array(T, count)[count - 1] + value * count


def weigh(*args: float) -> int:
    total = 0
    for position, argument in enumerate(args):
        total += position * int(argument)
    return total


def describe(*args: object) -> str:
    text = ""
    for argument in args:
        text += "f" if isinstance(argument, float) else "s" if isinstance(argument, str) else "i"
    return text


def twice(function: Callable[[int], int], value: int) -> int:
    return function(function(value))


def half(value: int) -> int | None:
    return None if value % 2 else value // 2


def check_tables() -> None:
    for index in range(opaque(3)):
        assert OPERATIONS[index].apply(5) == (10, 15, -5)[index]
    assert OPERATIONS[opaque(1)].name == "triple" and NAMES[opaque(70000)] == "many"
    assert NAMES.get(opaque(4)) is None and NAMES.get(opaque(3), "") == "three"


def check_specialization() -> None:
    word = local_array(int, 1)
    word[0] = -1
    assert first_of(i8, word) == -1 and first_of(u16, word) == 0xFFFF
    assert repeated(size_of(u16), opaque(4)) == 8 and repeated(3, real(0.5)) == 1.5
    assert SIGNED(opaque(-1)) == -1 and UNSIGNED(opaque(-1)) == 0xFFFF
    assert weigh(*[opaque(n) for n in range(4)]) == 14 and describe(opaque(1), 2.0, "x") == "ifs"


def check_objects() -> None:
    assert GAUGE.raise_by(opaque(2)) == 7 and GAUGE.raise_by(1) == 10


def check_local_functions() -> None:
    offset, calls = opaque(10), 0

    def shift(value: int) -> int:
        nonlocal calls
        calls += 1
        return value + offset

    assert twice(shift, 1) == 21 and calls == 2 and twice(lambda x: x * offset, 2) == 200
    assert twice(OPERATIONS[0].apply, 3) == 12


def check_optionals() -> None:
    assert half(3) is None and half(0) is not None and (half(3) or 9) == 9
    if (four := half(8)) is not None:
        assert four + 1 == 5
