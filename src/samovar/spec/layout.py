"""Where things lie in an object, and the kinds of value that fields, elements and words hold."""

from enum import IntEnum

STATUS_OFFSET = 4
HEADER_SIZE = 8
ARRAY_LENGTH_OFFSET = 8
ARRAY_BASE_OFFSET = 16
OBJECT_ALIGNMENT = 8
REFERENCE_SHIFT = 3
REFERENCE_SIZE = 4
HEAP_FLOOR = 4 << 30
HEAP_CEILING = 32 << 30
METADATA_LIMIT = 1 << 31
WORD_SIZE = 8


class Kind(IntEnum):
    """A Java type, with all references alike. The primitives have the numbers that `newarray` gives them."""

    VOID = 0
    REFERENCE = 1
    BOOLEAN = 4
    CHAR = 5
    FLOAT = 6
    DOUBLE = 7
    BYTE = 8
    SHORT = 9
    INT = 10
    LONG = 11


# Tables indexed by Kind.
KIND_SHIFTS = (0, 2, 0, 0, 0, 1, 2, 3, 0, 1, 2, 3)
KIND_SLOTS = (0, 1, 0, 0, 1, 1, 1, 2, 1, 1, 1, 2)
KIND_LETTERS = ("V", "L", "", "", "Z", "C", "F", "D", "B", "S", "I", "J")
KIND_NAMES = ("void", "object", "", "", "boolean", "char", "float", "double", "byte", "short", "int", "long")

PRIMITIVE_KINDS = tuple(kind for kind in Kind if kind >= Kind.BOOLEAN)
VALUE_KINDS = (*PRIMITIVE_KINDS, Kind.REFERENCE)

DISPLAY_SIZE = 8  # How many of a class's superclasses a subtype test finds by their depth.
FLAT_SHIFT = 20  # An element's size so large that the quick allocation fails for any flat array that has elements.
