"""Classes, fields and methods of the JDK that the VM itself uses. Any module declares its own, at module level:

    THREAD = KnownClass("java/lang/Thread")
    NAME = THREAD.field("name", "Ljava/lang/String;")
    RUN = THREAD.method("run", "()V")
    VM_THREAD = THREAD.injected("vm_thread", "J")

A field's offset is filled in when the boot loader defines its class, so using a field never reaches a safepoint. The
holder of a static field is the class's mirror: `COUNT.get(THREAD.initialized().mirror)`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, overload

from samovar.lowlevel import Dict, Ref, Struct, cold, i8, i16, i32, i64, inline, panic, release_fence, static, u8, u16
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import Symbol, known_symbol
from samovar.vm.linking.classes import Class, boot_loader

IntegerDescriptor = Literal["B", "C", "S", "I", "J"]
INTEGER_STORAGE: dict[str, Any] = {"B": i8, "C": u16, "S": i16, "I": i32, "J": i64}


class ClassSlot(Struct):
    name: Symbol
    klass: Class | None
    first_field: FieldSlot | None

    def fields(self) -> Iterator[FieldSlot]:
        field = self.first_field
        while field is not None:
            yield field
            field = field.next


class FieldSlot(Struct):
    name: Symbol
    descriptor: Symbol
    is_injected: bool
    offset: int
    next: FieldSlot | None


class MethodSlot(Struct):
    name: Symbol
    descriptor: Symbol
    method: Method | None


class_slots: dict[str, ClassSlot] = {}
field_slots: dict[tuple[str, str], tuple[ClassSlot, FieldSlot]] = {}
slots_by_name = static(Dict[Symbol, ClassSlot])


class KnownField:
    def __init__(self, slot: FieldSlot, descriptor: str) -> None:
        self.slot = slot
        self.storage = INTEGER_STORAGE.get(descriptor)

    @inline
    def offset(self) -> int:
        """Zero until the class is loaded."""
        return self.slot.offset


class ReferenceField(KnownField):
    @inline
    def get(self, holder: Ref) -> Ref:
        from samovar.vm.heap.access import load_ref

        return load_ref(holder, self.slot.offset)

    @inline
    def set(self, holder: Ref, value: Ref) -> None:
        from samovar.vm.heap.access import store_ref

        store_ref(holder, self.slot.offset, value)


class IntegerField(KnownField):
    storage: type[int]

    @inline
    def get(self, holder: Ref) -> int:
        from samovar.vm.heap.access import field_at

        return field_at(self.storage, holder, self.slot.offset)[0]

    @inline
    def set(self, holder: Ref, value: int) -> None:
        from samovar.vm.heap.access import field_at

        field_at(self.storage, holder, self.slot.offset)[0] = value


class BooleanField(KnownField):
    @inline
    def get(self, holder: Ref) -> bool:
        from samovar.vm.heap.access import field_at

        return field_at(u8, holder, self.slot.offset)[0] != 0

    @inline
    def set(self, holder: Ref, value: bool) -> None:
        from samovar.vm.heap.access import field_at

        field_at(u8, holder, self.slot.offset)[0] = 1 if value else 0


class KnownMethod:
    def __init__(self, holder: ClassSlot, name: str, descriptor: str) -> None:
        self.holder = holder
        self.slot = static(MethodSlot, name=known_symbol(name), descriptor=known_symbol(descriptor))

    @inline
    def get(self) -> Method:
        """The method, ready to call: its class is linked, and initialized if it is static or a constructor."""
        method = self.slot.method
        return method if method is not None else resolve_known_method(self.holder, self.slot)


class KnownClass:
    """A class of the boot loader, or an array of one."""

    def __init__(self, name: str) -> None:
        if name not in class_slots:
            class_slots[name] = static(ClassSlot, name=known_symbol(name))
        self.name = name
        self.slot = class_slots[name]

    @inline
    def get(self) -> Class:
        """The class, loaded."""
        klass = self.slot.klass
        return klass if klass is not None else load_known_class(self.slot)

    @inline
    def peek(self) -> Class | None:
        """The class if it has been loaded. This never reaches a safepoint."""
        return self.slot.klass

    @inline
    def initialized(self) -> Class:
        from samovar.vm.linking.initialization import initialize

        klass = self.get()
        initialize(klass)
        return klass

    def method(self, name: str, descriptor: str) -> KnownMethod:
        return KnownMethod(self.slot, name, descriptor)

    @overload
    def field(self, name: str, descriptor: Literal["Z"]) -> BooleanField: ...  # type: ignore[overload-overlap]
    @overload
    def field(self, name: str, descriptor: IntegerDescriptor) -> IntegerField: ...  # type: ignore[overload-overlap]
    @overload
    def field(self, name: str, descriptor: str) -> ReferenceField: ...
    def field(self, name: str, descriptor: str) -> KnownField:
        """A field that the class declares or inherits, static or not."""
        return self.declare(name, descriptor, is_injected=False)

    @overload
    def injected(self, name: str, descriptor: Literal["Z"]) -> BooleanField: ...  # type: ignore[overload-overlap]
    @overload
    def injected(self, name: str, descriptor: IntegerDescriptor) -> IntegerField: ...  # type: ignore[overload-overlap]
    @overload
    def injected(self, name: str, descriptor: str) -> ReferenceField: ...
    def injected(self, name: str, descriptor: str) -> KnownField:
        """An instance field that the VM adds, and that Java cannot see."""
        return self.declare(name, descriptor, is_injected=True)

    def declare(self, name: str, descriptor: str, *, is_injected: bool) -> KnownField:
        if (self.name, name) not in field_slots:
            slot = static(
                FieldSlot, name=known_symbol(name), descriptor=known_symbol(descriptor), is_injected=is_injected
            )
            field_slots[self.name, name] = self.slot, slot
        view = BooleanField if descriptor == "Z" else IntegerField if descriptor in INTEGER_STORAGE else ReferenceField
        return view(field_slots[self.name, name][1], descriptor)


def index_known_classes() -> None:
    """Gather the declarations of every module, before the first class is defined."""
    for slot in class_slots.values():
        index_class(slot)
    for holder, field in field_slots.values():
        field.next = holder.first_field
        holder.first_field = field


def index_class(slot: ClassSlot) -> None:
    slots_by_name[slot.name] = slot


def known_slot(klass: Class) -> ClassSlot | None:
    return slots_by_name.get(klass.name) if klass.loader.is_boot else None


def bind_known_class(klass: Class) -> None:
    """Fill in what was declared about a class that is about to be published. Layout has placed its injected fields."""
    from samovar.vm.linking.lookup import find_field

    slot = known_slot(klass)
    if slot is None:
        return
    for known in slot.fields():
        if not known.is_injected:
            field = find_field(klass, known.name, known.descriptor)
            if field is None:
                panic(f"this JDK has no field {slot.name}.{known.name} of type {known.descriptor}")
            known.offset = field.offset
    release_fence()
    slot.klass = klass


@cold
def load_known_class(slot: ClassSlot) -> Class:
    from samovar.vm.linking.loading import load_class

    klass = load_class(slot.name, boot_loader)
    slot.klass = klass
    return klass


@cold
def resolve_known_method(holder: ClassSlot, slot: MethodSlot) -> Method:
    from samovar.vm.linking.initialization import initialize, link_class
    from samovar.vm.linking.lookup import find_method

    klass = load_known_class(holder)
    link_class(klass)
    method = find_method(klass, slot.name, slot.descriptor)
    if method is None:
        panic(f"this JDK has no method {holder.name}.{slot.name}{slot.descriptor}")
    if method.is_static or method.is_constructor:
        initialize(klass)
        if not klass.is_initialized:
            return method
    slot.method = method
    return method
