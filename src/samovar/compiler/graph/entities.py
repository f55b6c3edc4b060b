"""The compiler's view of the VM's classes, methods and objects. Each is one Python object, compared by identity.

What is stored here never changes while the VM runs. Anything that can change is a question for `compiler.oracle`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from samovar.spec.layout import Kind


@dataclass(eq=False, slots=True)
class JavaClass:
    handle: int  # How this conversation refers to it. Never part of a blob.
    name: str
    flags: int = 0
    superclass: JavaClass | None = None
    instance_size: int = 0  # In bytes, with the header and padding.
    element_kind: Kind = Kind.VOID  # Of an array.
    component: JavaClass | None = None  # Of an array of references.
    depth: int = 0  # How many superclasses it has: its place in the display of primary supers, if it has one.
    is_interface: bool = False
    is_leaf: bool = False  # It can have no subtype.

    @property
    def is_array(self) -> bool:
        return self.element_kind != Kind.VOID

    def __repr__(self) -> str:
        return self.name


class Handler(NamedTuple):
    start: int
    end: int
    target: int
    catch_type: int


@dataclass(eq=False, slots=True)
class JavaMethod:
    handle: int
    holder: JavaClass
    name: str
    descriptor: str
    flags: int = 0
    argument_kinds: tuple[Kind, ...] = ()  # One for each word, the receiver first. Small integers are INT.
    result_kind: Kind = Kind.VOID  # As declared, so it may be BOOLEAN, BYTE, CHAR or SHORT.
    vtable_index: int = -1
    itable_index: int = -1
    max_locals: int = 0
    max_stack: int = 0
    code: bytes = b""
    handlers: list[Handler] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"{self.holder.name}.{self.name}{self.descriptor}"


@dataclass(eq=False, slots=True)
class JavaObject:
    handle: int
    klass: JavaClass
    pinned: bool = False  # It never moves, as a mirror does not.
    mirrored: JavaClass | None = None  # The class that a java.lang.Class stands for.
    length: int = -1  # Of an array.

    def __repr__(self) -> str:
        return f"{self.mirrored}.class" if self.mirrored else f"<{self.klass}>"


Entity = JavaClass | JavaMethod | JavaObject
