"""Finding members by name and descriptor (JVMS 5.4.3.2 to 5.4.3.4). Nothing here checks access or fails."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.vm.classfile.members import Field, Method
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.linking.classes import Class
from samovar.vm.linking.subtypes import is_subtype


def declared_method(klass: Class, name: Symbol, descriptor: Symbol) -> Method | None:
    return klass.file.declared_method(name, descriptor) if klass.has_file else None


def find_field(klass: Class, name: Symbol, descriptor: Symbol) -> Field | None:
    for holder in klass.lineage():
        if holder.has_file and (field := holder.file.declared_field(name, descriptor)) is not None:
            return field
        for interface in interfaces_in_order(holder):
            if (field := interface.file.declared_field(name, descriptor)) is not None:
                return field
    return None


def interfaces_in_order(klass: Class) -> Iterator[Class]:
    """Depth first. There can be exponentially many paths to one, so they are not followed."""
    for interface in klass.interfaces:
        yield interface
        yield from interface.all_interfaces


def find_method(klass: Class, name: Symbol, descriptor: Symbol) -> Method | None:
    """In a class, an interface or an array, and all that it inherits from."""
    for holder in klass.lineage():
        method = declared_method(holder, name, descriptor)
        # Of Object's methods, an interface has only the public ones.
        if method is not None and (holder is klass or not klass.is_interface or method.is_public):
            return method
    found: Method | None = None
    for candidate in most_specific_methods(klass, name, descriptor):
        if found is None or (found.is_abstract and not candidate.is_abstract):
            found = candidate
    return found


def inheritable_method(klass: Class, name: Symbol, descriptor: Symbol) -> Method | None:
    """A method that the class declares, and that takes part in overriding."""
    method = declared_method(klass, name, descriptor)
    return None if method is None or method.is_static or method.is_private else method


def most_specific_methods(klass: Class, name: Symbol, descriptor: Symbol) -> Iterator[Method]:
    """The maximally-specific superinterface methods."""
    for interface in klass.all_interfaces:
        method = inheritable_method(interface, name, descriptor)
        if method is not None and not is_redeclared(klass, method):
            yield method


def is_redeclared(klass: Class, method: Method) -> bool:
    """Whether the class has an interface that extends the method's, and declares it again."""
    for other in klass.all_interfaces:
        is_below = other is not method.holder and is_subtype(other, method.holder)
        if is_below and inheritable_method(other, method.name, method.descriptor) is not None:
            return True
    return False
