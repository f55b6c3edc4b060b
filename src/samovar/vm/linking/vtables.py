"""Overriding (JVMS 5.4.5) and the tables that result.

A method has a slot only if a subclass could override it, or if it overrides. A package-private method keeps its own
slot where it is not overridden, so one method may fill several.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import List, reinterpret, snippet
from samovar.spec.modifiers import ACC_FINAL
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import NO_INDEX, Method
from samovar.vm.linking.classes import Class, Package
from samovar.vm.linking.failures import INCOMPATIBLE_CHANGE, refusal
from samovar.vm.linking.lookup import inheritable_method
from samovar.vm.linking.messages import dotted


@snippet
def vtable_entry(klass: Class, index: int) -> Method:
    """It may be abstract."""
    return reinterpret(Method, int(klass.vtable[index]))


def takes_part_in_overriding(method: Method) -> bool:
    return not (method.is_static or method.is_private or method.is_constructor or method.is_class_initializer)


def is_overridable_from(method: Method, package: Package) -> bool:
    return method.is_public or method.is_protected or method.holder.package is package


def overridden_methods(method: Method, superclass: Class, package: Package) -> Iterator[Method]:
    """The superclasses' methods that a method of this package overrides, directly or through another's override."""
    for ancestor in superclass.lineage():
        other = inheritable_method(ancestor, method.name, method.descriptor)
        if other is not None:
            current = other if other.vtable_index == NO_INDEX else vtable_entry(superclass, other.vtable_index)
            if is_overridable_from(other, package) or is_overridable_from(current, package):
                yield other


def plan_vtable(file: ClassFile, superclass: Class | None, package: Package, table: List[Method]) -> None:
    """Give the methods of a class their indexes, and fill `table`. This precedes the class, whose size it decides."""
    if superclass is not None:
        for index in range(superclass.vtable_length):
            table.append(vtable_entry(superclass, index))
    if file.is_interface:
        return
    for method in file.methods:
        if takes_part_in_overriding(method):
            if superclass is not None:
                for other in overridden_methods(method, superclass, package):
                    override(file, method, other, table)
            if method.vtable_index == NO_INDEX and not method.is_final and file.flags & ACC_FINAL == 0:
                method.vtable_index = len(table)
                table.append(method)


def override(file: ClassFile, method: Method, other: Method, table: List[Method]) -> None:
    if other.is_final:
        message = f"class {dotted(file.name)} overrides final method {other.holder}.{other.name}{other.descriptor}"
        raise refusal(INCOMPATIBLE_CHANGE, message)
    table[other.vtable_index] = method
    # A package-private method cannot share the slot of one that every subclass may override.
    if method.is_public or method.is_protected or not (other.is_public or other.is_protected):
        method.vtable_index = other.vtable_index
