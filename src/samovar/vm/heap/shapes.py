"""What the collector knows about a class: how large its objects are, and where their references lie."""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import Ref, Span, Struct, align_up, i32, u32, u64
from samovar.spec.layout import FLAT_SHIFT, OBJECT_ALIGNMENT, REFERENCE_SIZE

MAPPED_SLOTS = 64  # How much of an object `Shape.slot_map` describes.


class Form(IntEnum):
    """How to size and scan an object. Forms up to PHANTOM have a fixed size."""

    PLAIN = 0
    SOFT = 1
    WEAK = 2
    FINAL = 3
    PHANTOM = 4
    MIRROR = 5
    STACK_CHUNK = 6
    LEAF_ARRAY = 7  # Its elements hold no reference.
    WIDE_ARRAY = 8  # A leaf whose elements lie at multiples of 16, so they start 8 bytes late at every other address.
    REFERENCE_ARRAY = 9
    FLAT_ARRAY = 10  # Its elements are values, with references in them.


class Extension(Struct):
    """Follows the fields of a mirror or a stack chunk, whose class does not fix its size."""

    size: u32  # Of the whole object.
    detail: u32  # A mirror's count of static references, which follow; or who has claimed a chunk's frames.


EXTENSION_SIZE = 8
MIRROR_PREFIX = EXTENSION_SIZE


class Shape(Struct):
    form: Form
    size: i32  # Of an instance, aligned, without any extension.
    slot_map: u64  # Bit 63 - n is set when there is a reference at offset 4n.
    far_offsets: Span[u32]  # Every reference's offset, but only if `slot_map` cannot hold them all.
    element_size: i32
    element_shift: i32  # The logarithm of that size, or FLAT_SHIFT.
    element_offsets: Span[u32]  # Of the references within an element of a flat array.
    is_leaf: bool  # Its objects hold no reference.
    keeper: Ref  # Of a class that can be unloaded: its mirror, which each of its objects keeps alive.

    def describe_instances(self, form: Form, size: int, offsets: Span[u32]) -> None:
        """`offsets` names every reference field, inherited ones too, and lives as long as the class."""
        self.form = form
        self.size = align_up(size, OBJECT_ALIGNMENT)
        self.is_leaf = form == Form.PLAIN and len(offsets) == 0
        if any(offset >= MAPPED_SLOTS * REFERENCE_SIZE for offset in offsets):
            self.far_offsets = offsets
            return
        for offset in offsets:
            self.slot_map |= u64(1) << (MAPPED_SLOTS - 1 - offset // REFERENCE_SIZE)

    def describe_arrays(self, element_shift: int, holds_references: bool) -> None:
        self.form = Form.REFERENCE_ARRAY if holds_references else Form.LEAF_ARRAY
        self.element_size = 1 << element_shift
        self.element_shift = element_shift
        self.is_leaf = not holds_references

    def describe_flat_arrays(self, element_size: int, offsets: Span[u32], is_wide: bool) -> None:
        """`offsets` lives as long as the class. If there are any, they and the size are multiples of a reference's."""
        self.is_leaf = len(offsets) == 0
        self.form = Form.WIDE_ARRAY if is_wide else Form.LEAF_ARRAY if self.is_leaf else Form.FLAT_ARRAY
        self.element_size = element_size
        self.element_shift = FLAT_SHIFT
        self.element_offsets = offsets

    @property
    def has_element_slots(self) -> bool:
        return self.form >= Form.REFERENCE_ARRAY
