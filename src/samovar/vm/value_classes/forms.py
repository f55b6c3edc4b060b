"""What a value is made of, and how it lies in a field or an array. This holds data alone.

A value's *cells* are its primitives and references, with those of its own flat fields spread out. A flat value has the
same cells at the same distances as its heap object, less the header. Null is all cells zero, and its marker too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import Inline, Span, Struct, static, u32, u64
from samovar.spec.layout import Kind

if TYPE_CHECKING:
    from samovar.vm.linking.classes import Class

WORD = 8
WIDE = 16
IN_BUFFER = 1  # The bits of a result that comes as cells (twins.py). No object lies there.


class Cell(Struct):
    offset: u32  # From the start of the payload.
    kind: Kind


class ValueForm(Struct):
    """Of a value class, abstract or not."""

    cells: Span[Inline[Cell]]
    size: int  # Of the payload.
    alignment: int
    marker: int  # The offset of a byte that no cell uses, perhaps the one after the payload.
    telling_offset: int  # In the object, of the word that `==` compares first.
    telling_bits: u64  # Those of that word that are primitives.
    is_told_by_word: bool  # There is no other cell.
    is_loose: bool  # A racing reader may see the cells of different writes.
    constructor_leaks: bool  # Some constructor lets `this` out, so a subclass must set its fields before calling it.


class Flat(Struct):
    klass: Class
    form: ValueForm
    size: int  # With any marker and padding.
    alignment: int
    is_nullable: bool  # Then the form's marker is 1, or 0 for null.
    is_atomic: bool  # Then `size` is that of one load or store.

    @property
    def is_wide(self) -> bool:
        """Only an element can be, and it holds no reference."""
        return self.alignment == WIDE


class Usage(Struct):
    has_begun: bool  # Some value class has been defined. Until then every object has identity, and nothing is flat.


usage = static(Usage)
