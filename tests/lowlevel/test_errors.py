"""What the compiler says about code that is not in the subset."""

import importlib.util
import sys
import textwrap

import pytest

from samovar.lowlevel import target
from samovar.lowlevel.compiler import checking
from samovar.lowlevel.compiler.program import Program

PRELUDE = """
from __future__ import annotations
from samovar.lowlevel import *

class Full(Error): ...
class Cell(Struct):
    count: int

@safepoint
def collect() -> None: ...
def allocate() -> None:
    collect()
def fail() -> None:
    raise Full()
"""


@pytest.fixture
def diagnose(tmp_path, monkeypatch):
    """Return each error's message, and the text of the lines that it names."""

    def run(source):
        text, path = PRELUDE + textwrap.dedent(source), tmp_path / "example.py"
        path.write_text(text)
        specification = importlib.util.spec_from_file_location(tmp_path.name, path)
        module = importlib.util.module_from_spec(specification)
        monkeypatch.setitem(sys.modules, tmp_path.name, module)
        specification.loader.exec_module(module)
        program = Program(target())
        checking.add_module(program, module)
        lines = ["", *map(str.strip, text.splitlines())]
        return [
            (error.message, *(lines[place.line] for place in (error.location, *error.trail) if place.path == str(path)))
            for error in program.finish()
        ]

    return run


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("cell.size = 1", "Cell has no field size that can be assigned"),
        ("cell.count = 1.5", "expected int, but this is the constant 1.5"),
        ("cell.count = cell", "expected int, but this is Cell"),
        ("missing(n)", "missing is not defined"),
        ("allocate(n)", "allocate takes 0 arguments, not 1"),
        ("local_array(int, n)", "this needs a build-time constant, but the value is known only at run time"),
        ("Cell(n)", "make a Cell with new, local or scratch"),
        ("new(Cell, count=cell)", "the field count: expected int, but this is Cell"),
        ("raise ValueError()", "only an exception derived from Error can be raised"),
        ("global x", "the statement Global is not in the subset"),
        ("address_of(n)", "n has no address: only fields, elements and globals do"),
        ("x = cell if n else 'text'", "Cell and str have no common type"),
        ("return_address()", "only a @bare function can use return_address"),
        ("x: CFunction[[], None] = allocate", "to be a CFunction[[], None], allocate must be @c_callable"),
    ],
)
def test_an_error_names_its_line(diagnose, statement, message):
    assert diagnose(f"def example(cell: Cell, n: int) -> None:\n    n += 1\n    {statement}") == [(message, statement)]


def test_every_function_is_reported(diagnose):
    errors = diagnose("def first() -> int:\n    return one\ndef second() -> int:\n    return two")
    assert errors == [("one is not defined", "return one"), ("two is not defined", "return two")]


def test_an_error_in_a_family_names_the_call(diagnose):
    source = """
    def count_of(thing: object) -> int:
        return thing.count
    def example(n: int) -> int:
        return count_of(n)
    """
    assert diagnose(source) == [("int has no attribute count", "return thing.count", "return count_of(n)")]


def test_a_name_cannot_have_two_types_after_a_branch(diagnose):
    source = """
    def example(n: int) -> int:
        found = n
        if n:
            found = "text"
        return found
    """
    [(message, line)] = diagnose(source)
    assert message.startswith("found has different types") and line == "return found"


def test_no_safepoint_is_checked_through_calls(diagnose):
    errors = diagnose("@no_safepoint\ndef example() -> None:\n    allocate()")
    assert errors == [("example is @no_safepoint, but this call can collect", "allocate()", "collect()")]


def test_a_derived_pointer_cannot_outlive_a_collection(diagnose):
    source = """
    def fields(held: Ref) -> Ptr[int]:
        return reinterpret(Ptr[int], held.address + 8)
    def stale(held: Ref) -> int:
        place = fields(held)
        allocate()
        return place[0]
    def fresh(held: Ref) -> int:
        place = fields(held)
        place[0] = 1
        allocate()
        place = fields(held)
        return place[0]
    """
    message = "place points into a collected object, and is live across this call, which can collect"
    assert diagnose(source) == [(message, "allocate()", "collect()")]


def test_an_exception_cannot_escape_to_c(diagnose):
    source = """
    @c_callable
    def careless() -> None:
        fail()
    @c_callable
    def careful() -> None:
        try:
            fail()
        except Full:
            pass
    """
    assert diagnose(source) == [("Full can escape from careless, which cannot raise", "fail()", "raise Full()")]


def test_a_tail_call_must_be_returned(diagnose):
    [(message, line)] = diagnose("@bare\ndef example(n: int) -> int:\n    return tail(example)(n) + 1")
    assert message.startswith("a tail call must be what the @bare function returns")
    assert line == "return tail(example)(n) + 1"
