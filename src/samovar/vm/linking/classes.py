"""Classes, their loaders, packages and modules, as the rest of the VM sees them.

Every type has a `Class`: arrays and primitives too. Its *mirror* is its `java.lang.Class` object, which never moves:

    header | Class address | java.lang.Class's fields | the collector's prefix | static references | other statics
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from samovar.lowlevel import (
    NULL,
    Atomic,
    Dict,
    Inline,
    Length,
    List,
    Mutex,
    Ptr,
    Ref,
    Span,
    Struct,
    inline,
    reinterpret,
    static,
    u8,
    u32,
    u64,
)
from samovar.spec.layout import Kind
from samovar.spec.modifiers import ACC_ABSTRACT, ACC_FINAL, ACC_INTERFACE, ACC_PUBLIC
from samovar.vm.classfile.constants import ConstantPool
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import Field, Method
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.heap.roots import Root, RootSet
from samovar.vm.heap.shapes import Shape
from samovar.vm.linking.arena import Arena
from samovar.vm.value_classes.forms import Flat, ValueForm

DISPLAY_SIZE = 8
SECONDARY = DISPLAY_SIZE  # The `depth` of a class that has no place in a display.
MIRROR_CLASS_OFFSET = 8


class State(IntEnum):
    """Only rises."""

    LOADED = 0
    LINKED = 1
    INITIALIZING = 2
    FAILED = 3
    INITIALIZED = 4


class Category(IntEnum):
    DEFINED = 0  # A class or an interface, made from a class file.
    ARRAY = 1
    PRIMITIVE = 2  # `int`, `void` and the like.


class Packing(Struct):
    """The space that fields have taken (layout.py)."""

    end: u32
    holes: Annotated[Ptr[u32], Length(3)]  # The offsets of a free byte, two bytes and four bytes, or zeros.


class Subclass(Struct):
    klass: Class
    next: Subclass | None


class Class(Struct):
    shape: Inline[Shape]  # The collector's view of its objects.
    instance_size: u32  # In bytes, with the header, aligned.
    state: State
    category: Category
    element_kind: Kind  # Of an array's elements, or of a primitive type itself.
    element_shift: u8
    has_finalizer: bool
    is_cloneable: bool
    is_hidden: bool
    is_known_to_compiler: bool  # Some compilation has been told of it.
    has_default_methods: bool  # An interface that declares an instance method with a body.
    has_special_places: bool  # Some field or element of its objects is flat or null-restricted.
    value: ValueForm | None  # Of a value class.
    flat: Flat | None  # Of an array whose elements are flat.
    component: Class | None  # Of every array, `int[]` included.

    # Subtype tests (subtypes.py). The tables hold class addresses.
    depth: u32  # Its index in the display of each subtype, or SECONDARY.
    hash: u32  # Where a probe for it starts in a table of secondary supertypes.
    display: Annotated[Ptr[u32], Length(DISPLAY_SIZE)]
    secondary_mask: u32
    secondaries: Ptr[u32]

    # Interface dispatch (dispatch.py). A pair is an interface method's address over its target's.
    selections: Atomic[u64]  # The mask of the table of pairs, over its address.
    selection_count: u32

    mirror: Ref  # Pinned, and kept alive by its home's roots.
    flags: u32  # The access flags of the class file.
    name: Symbol  # In internal form: `java/lang/String`, `[I`, `int`. A hidden class's ends in `+0x…`.
    loader: Loader
    home: Home
    package: Package  # An array's is that of its innermost component; a primitive's is java/lang.
    superclass: Class | None  # Object, for interfaces and arrays.
    interfaces: Span[Class]  # Direct ones.
    all_interfaces: Span[Class]  # Every superinterface, once.

    # Arrays and primitives have no class file, no pool and no members.
    file: ClassFile
    pool: ConstantPool
    methods: Span[Inline[Method]]
    fields: Span[Inline[Field]]
    reference_offsets: Span[u32]  # Of its instances, with inherited fields.
    packing: Inline[Packing]  # Where a subclass's fields may go.

    array_class: Class | None  # The array of this class, once made.
    nest_host: Class | None  # Once validated.
    nest_error: Symbol | None  # Why it is its own host in spite of its NestHost attribute.
    initializer: int  # The address of the Thread that is initializing it.
    failure: Root | None  # The error that ended its initialization.

    initialization_order: u32  # How many classes were initialized up to and including it.
    birthplace: u32  # For a lambda's class, where its invokedynamic lies in its host's bytes.

    first_subclass: Subclass | None
    next_in_loader: Class | None

    vtable_length: u32
    vtable: Annotated[Ptr[u32], Length(0)]  # Method addresses. Methods of interfaces never appear here.

    @property
    def address(self) -> int:
        return reinterpret(int, self)

    @property
    def module(self) -> Module:
        return self.package.module

    @property
    def is_array(self) -> bool:
        return self.component is not None

    @property
    def is_primitive(self) -> bool:
        return self.category == Category.PRIMITIVE

    @property
    def has_file(self) -> bool:
        """Whether it is a class or an interface, rather than an array or a primitive."""
        return self.category == Category.DEFINED

    @property
    def is_public(self) -> bool:
        return self.flags & ACC_PUBLIC != 0

    @property
    def is_final(self) -> bool:
        """Arrays and primitives are final and abstract, as reflection reports them."""
        return self.flags & ACC_FINAL != 0

    @property
    def is_interface(self) -> bool:
        return self.flags & ACC_INTERFACE != 0

    @property
    def is_abstract(self) -> bool:
        return self.flags & ACC_ABSTRACT != 0

    @property
    def is_linked(self) -> bool:
        return self.state >= State.LINKED

    @property
    def is_initialized(self) -> bool:
        return self.state == State.INITIALIZED

    @property
    def innermost(self) -> Class:
        """The class itself, or an array's innermost component."""
        klass = self
        while (component := klass.component) is not None:
            klass = component
        return klass

    def lineage(self) -> Iterator[Class]:
        """The class, then its superclasses."""
        klass: Class | None = self
        while klass is not None:
            yield klass
            klass = klass.superclass

    def every_method(self) -> Iterator[Method]:
        """Its methods, then those of each redefinition."""
        yield from self.methods
        file = self.file if self.has_file else None
        while file is not None:
            yield from file.replacements
            file = file.previous

    def subclasses(self) -> Iterator[Class]:
        """The linked classes and interfaces that name it as their superclass or as an interface. This takes no lock."""
        link = self.first_subclass
        while link is not None:
            yield link.klass
            link = link.next

    def __str__(self) -> str:
        """The name as `Class.getName` gives it."""
        name = self.name.text.replace("/", ".")
        if not self.innermost.is_hidden:
            return name
        suffix = name.rfind("+")
        return name[:suffix] + "/" + name[suffix + 1 :]


class Module(Struct):
    name: Symbol | None  # None when unnamed.
    version: Symbol | None
    location: Symbol | None
    loader: Loader
    object: Root | None  # The java.lang.Module, once there is one.
    is_open: bool
    is_transformed: bool  # An agent has changed one of its classes.
    reads_all_unnamed: bool
    reads: Inline[List[Module]]
    next_in_loader: Module | None  # The named ones follow the unnamed one.


class Package(Struct):
    """A run-time package: one for each name in each loader."""

    name: Symbol
    module: Module
    has_classes: bool
    exported_to_all: bool
    exported_to_unnamed: bool
    exported_to: Inline[List[Module]]
    domain: Root | None  # The protection domain of its classes, once a built-in loader has read one from the image.
    source: Symbol | None  # The entry of -Xbootclasspath/a that its classes came from.


class Home(Struct):
    """Owns the metadata and the heap roots of classes that are unloaded together (homes.py)."""

    arena: Inline[Arena]
    roots: Inline[RootSet]
    definer: Loader  # A loader's is itself.
    is_mortal: bool
    is_dead: bool  # Only while it is being unloaded.

    @property
    def keeper(self) -> Ref:
        """For the collector: the object that keeps it alive, if it needs one."""
        owner = self.roots.owner
        return NULL if owner is None else owner.peek()

    @property
    def is_reached(self) -> bool:
        """By the marking under way."""
        return self.roots.owner is None or self.roots.is_traced


class Loader(Home):
    """The home of the classes that it defines, apart from some hidden ones."""

    object: Root | None  # The java.lang.ClassLoader. The boot loader has none.
    unnamed_module: Inline[Module]
    is_parallel_capable: bool
    is_builtin: bool  # The JDK's platform or application loader.
    is_privileged: bool  # The boot or platform loader.
    next: Loader | None  # In the list of all loaders, which starts at the boot loader.

    lock: Inline[Mutex]  # Guards what follows.
    classes: Inline[Dict[Symbol, Class]]  # Those for which it is an initiating loader.
    packages: Inline[Dict[Symbol, Package]]
    first_class: Class | None  # The newest of those that it defined, hidden classes and arrays included.

    @property
    def is_boot(self) -> bool:
        return self is boot_loader

    def defined_classes(self) -> Iterator[Class]:
        klass = self.first_class
        while klass is not None:
            yield klass
            klass = klass.next_in_loader


boot_loader = static(Loader, is_parallel_capable=True, is_privileged=True)
java_base = static(Module)


def all_loaders() -> Iterator[Loader]:
    loader: Loader | None = boot_loader
    while loader is not None:
        yield loader
        loader = loader.next


@inline
def class_of(ref: Ref) -> Class:
    return reinterpret(Class, int(reinterpret(Ptr[u32], ref.address)[0]))


@inline
def class_of_mirror(mirror: Ref) -> Class:
    return reinterpret(Class, int(reinterpret(Ptr[u32], mirror.address + MIRROR_CLASS_OFFSET)[0]))


class Dispatch(IntEnum):
    DIRECT = 0  # Call the target itself, after a null check if it has a receiver.
    VIRTUAL = 1  # `select_virtual(class of the receiver, target)`.
    INTERFACE = 2  # `select_interface(class of the receiver, target)`.


class CallSite(Struct):
    """A resolved invoke instruction. It never changes. Resolving initializes no class."""

    target: Method
    dispatch: Dispatch
    referenced: Class | None  # The class that the instruction names. None for invokedynamic.
    receiver_check: Class | None  # A type that the receiver must first be shown to have: see `check_receiver`.
    appendix: Root | None  # An argument to push after the others: invokedynamic and polymorphic calls only.
    failure: Root | None  # The LinkageError of a failed invokedynamic. Callers never see such a record.
    key: int  # Tells apart the users of one pool entry: an opcode, or the address of an invokedynamic instruction.
    next: CallSite | None
