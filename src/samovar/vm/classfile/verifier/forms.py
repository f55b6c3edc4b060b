"""The numbers in a StackMapTable (JVMS 4.7.4)."""

from enum import IntEnum

OBJECT_ITEM = 7
UNINITIALIZED_ITEM = 8


class Form(IntEnum):
    """Where each range of frame types starts."""

    SAME = 0
    ONE_OPERAND = 64
    RESERVED = 128
    EARLY_LARVAL = 246
    ONE_OPERAND_EXTENDED = 247
    CHOP = 248
    SAME_EXTENDED = 251
    APPEND = 252
    FULL = 255
