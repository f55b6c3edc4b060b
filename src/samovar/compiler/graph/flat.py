"""How a flat value lies, as the VM's `value_classes/forms.py` has it."""

from typing import NamedTuple

from samovar.compiler.graph.entities import JavaClass, JavaMethod
from samovar.spec.layout import Kind


class Flat(NamedTuple):
    klass: JavaClass
    size: int
    marker: int  # The offset of the byte that is 0 for null, or -1 if it is never null.
    is_atomic: bool
    offset: int  # Of a field, or of an array's first element.
    is_big_endian: bool

    @property
    def cells(self) -> tuple[tuple[int, Kind], ...]:
        """Each one's offset and kind. The marker comes last."""
        return self.klass.cells + (((self.marker, Kind.BOOLEAN),) if self.marker >= 0 else ())

    def __repr__(self) -> str:
        return f"{'atomic ' if self.is_atomic else ''}{self.klass}"


class FlatCell(NamedTuple):
    flat: Flat
    offset: int
    kind: Kind

    def __repr__(self) -> str:
        return f"{self.flat}+{self.offset}"


class Twin(NamedTuple):
    """The method to call with values as their cells."""

    method: JavaMethod
    result: JavaClass | None  # If the result may come back as cells.
    classes: tuple[JavaClass | None, ...]  # For each argument: its class, if it goes as cells.
