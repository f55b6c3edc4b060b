"""Compiled integer arithmetic agrees with Python's, reduced to 64 bits."""

import ctypes
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samovar.lowlevel import export, multiply_high, rotate_left, trunc_div, trunc_rem
from samovar.lowlevel.scalars import wrap
from tests.lowlevel.harness import load_library

OPERATIONS = (
    operator.add,
    operator.mul,
    operator.floordiv,
    operator.mod,
    trunc_div,
    trunc_rem,
    multiply_high,
    rotate_left,
    min,
    lambda a, b: a // 8 + a % 16 + b // 7 + b % -5,
    lambda a, b: (a >> (b & 63)) ^ (a << (b & 63)),
    lambda a, b: a.bit_length() + (a < b) - (~b).bit_count(),
)
words = st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(-9, 9)


@export
def apply_operation(choice: int, left: int, right: int) -> int:
    for position, operation in enumerate(OPERATIONS):
        if position == choice:
            return operation(left, right)
    return 0


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    function = load_library([apply_operation], tmp_path_factory.mktemp("arithmetic")).apply_operation
    function.argtypes, function.restype = [ctypes.c_int64] * 3, ctypes.c_int64
    return function


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(left=words, right=words.filter(bool))
def test_operations_agree_with_python(compiled, left, right):
    for choice in range(len(OPERATIONS)):
        assert compiled(choice, left, right) == wrap(apply_operation(choice, left, right), 64, True), choice
