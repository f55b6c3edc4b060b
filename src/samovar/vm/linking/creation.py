"""What every new `Class` needs, whether it comes from a class file or is an array or a primitive."""

from __future__ import annotations

from samovar.lowlevel import Span, reinterpret, size_of, u32, u64, variable
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.linking.classes import Class, Home, Package, boot_loader

no_selections = variable(u64, 0)  # A table with one empty slot, which all classes share until they need their own.


def allocate_class(name: Symbol, package: Package, home: Home, flags: int, vtable_length: int) -> Class:
    klass = reinterpret(Class, home.arena.allocate(size_of(Class) + vtable_length * size_of(u32)))
    klass.name = name
    klass.loader = home.definer
    klass.home = home
    klass.package = package
    klass.flags = flags
    klass.vtable_length = vtable_length
    if no_selections.value == 0:
        no_selections.value = reinterpret(u64, boot_loader.arena.array(u64, 1))
    klass.selections.store_relaxed(no_selections.value)
    return klass


def kept_classes(owner: Class, classes: Span[Class]) -> Span[Class]:
    """A copy that lasts as long as its owner."""
    copy = owner.home.arena.pointers(Class, len(classes))
    for index, klass in enumerate(classes):
        copy[index] = klass
    return Span[Class](copy, len(classes))
