"""The compiler's view of the VM's classes, methods and objects. Each is one Python object, compared by identity.

What is stored here never changes while the VM runs. Anything that can change is a question for `compiler.oracle`.
"""

from __future__ import annotations

from dataclasses import dataclass

from samovar.spec.layout import Kind
from samovar.spec.questions import Linker

ARRAY_SUPERTYPES = ("java/lang/Object", "java/lang/Cloneable", "java/io/Serializable")


@dataclass(eq=False, slots=True)
class JavaClass:
    handle: int  # How this conversation refers to it. Never part of a blob.
    name: str
    flags: int = 0
    superclass: JavaClass | None = None
    instance_size: int = 0  # In bytes, with the header and padding.
    element_kind: Kind = Kind.VOID  # Of an array.
    component: JavaClass | None = None  # Of an array of references.
    depth: int = 0  # Its place in the display of primary supertypes, or the display's size if it has none.
    is_interface: bool = False
    is_leaf: bool = False  # It can have no subtype.
    has_finalizer: bool = False
    is_hidden: bool = False
    is_boot: bool = False
    is_primitive: bool = False
    is_reference: bool = False  # A java.lang.ref.Reference.
    is_value: bool = False
    is_flat: bool = False  # An array whose elements are flat values.
    cells: tuple[tuple[int, Kind], ...] = ()  # A value's offsets and kinds, once the oracle has been asked.
    supertypes: frozenset[JavaClass] = frozenset()  # Its superclasses and superinterfaces.

    @property
    def is_array(self) -> bool:
        return self.element_kind != Kind.VOID

    @property
    def is_verified(self) -> bool:
        """Whether a value declared with this type has it. The verifier lets any object pass for an interface."""
        return self.component.is_verified if self.component else not self.is_interface

    def is_subtype_of(self, other: JavaClass) -> bool:
        if self is other or other in self.supertypes:
            return True
        if self.component and other.component:
            return self.component.is_subtype_of(other.component)
        return self.is_array and other.is_boot and other.name in ARRAY_SUPERTYPES

    def may_overlap(self, other: JavaClass) -> bool:
        """Whether an object could have both types."""
        if self.is_subtype_of(other) or other.is_subtype_of(self):
            return True
        if self.component and other.component:
            return self.component.may_overlap(other.component)
        return (self.is_interface or other.is_interface) and not (self.is_leaf or other.is_leaf)

    def __repr__(self) -> str:
        return self.name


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
    max_locals: int = 0
    max_stack: int = 0
    size: int = 0  # Of its bytecode; 0 if it has none.
    traits: int = 0  # MemberTrait bits.
    linker: Linker = Linker.NONE
    key: str = ""  # How tables of intrinsics name it. Empty outside the boot loader.
    compiled_size: int = 0  # Nodes in its latest graph. Like a profile, it is only a hint.

    def __repr__(self) -> str:
        return f"{self.holder.name}.{self.name}{self.descriptor}"


@dataclass(eq=False, slots=True)
class JavaObject:
    handle: int
    klass: JavaClass
    pinned: bool = False  # It never moves, as a mirror does not.
    mirrored: JavaClass | None = None  # The class that a java.lang.Class stands for.
    length: int = -1  # Of an array.
    stable: bool = False  # An array in a @Stable field: an element is constant once it is not zero.
    private: bool = False  # It was reached from the program's own static, so it may hold a secret.

    def __repr__(self) -> str:
        return f"{self.mirrored}.class" if self.mirrored else f"<{self.klass}>"


Entity = JavaClass | JavaMethod | JavaObject
