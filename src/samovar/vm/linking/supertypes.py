"""Loading the supertypes of a new class, and checking that it may have them (JVMS 5.3.5)."""

from __future__ import annotations

from samovar.lowlevel import List, Struct, local, thread_local
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.exceptions import java_error
from samovar.vm.linking.access import can_access_class, module_denial, same_package
from samovar.vm.linking.classes import Class, Loader
from samovar.vm.linking.failures import ILLEGAL_ACCESS, INCOMPATIBLE_CHANGE
from samovar.vm.linking.messages import dotted, loader_text, module_name, origin_text, origins_text


class Pending(Struct):
    """A class whose supertypes this thread is loading."""

    name: Symbol
    loader: Loader
    outer: Pending | None


innermost_pending = thread_local(Pending | None)


def load_supertypes(file: ClassFile, loader: Loader, interfaces: List[Class]) -> Class | None:
    """Fills in the direct interfaces, and returns the superclass."""
    from samovar.vm.linking.loading import load_class

    pending = innermost_pending.value
    while pending is not None:
        if pending.name is file.name and pending.loader is loader:
            raise java_error("java/lang/ClassCircularityError", file.name.text)
        pending = pending.outer
    this = local(Pending, name=file.name, loader=loader, outer=innermost_pending.value)
    innermost_pending.value = this
    try:
        for position in range(file.interface_count):
            interface = load_class(file.interface_name(position), loader)
            check_is_interface(file, interface)
            interfaces.append(interface)
        super_name = file.super_name
        if super_name is None:
            return None
        superclass = load_class(super_name, loader)
        check_is_extensible(file, superclass)
        return superclass
    finally:
        innermost_pending.value = this.outer


def check_is_interface(file: ClassFile, interface: Class) -> None:
    if not interface.is_interface:
        reason = f"because it is not an interface ({origin_text(interface)})"
        raise java_error(INCOMPATIBLE_CHANGE, f"class {dotted(file.name)} can not implement {interface}, {reason}")


def check_is_extensible(file: ClassFile, superclass: Class) -> None:
    if superclass.is_interface:
        raise java_error(INCOMPATIBLE_CHANGE, f"class {dotted(file.name)} has interface {superclass} as super class")
    if superclass.is_final:
        raise java_error(INCOMPATIBLE_CHANGE, f"class {dotted(file.name)} cannot inherit from final class {superclass}")


def check_supertypes(klass: Class) -> None:
    if (superclass := klass.superclass) is not None:
        check_supertype(klass, superclass)
    for interface in klass.interfaces:
        check_supertype(klass, interface)


def check_supertype(klass: Class, supertype: Class) -> None:
    if supertype.file.permitted_subclasses:
        check_permitted(klass, supertype)
    if can_access_class(klass, supertype):
        return
    if supertype.is_public:
        check = "superinterface check" if supertype.is_interface else "superclass access check"
        raise java_error(ILLEGAL_ACCESS, f"{check} failed: {module_denial(klass, supertype)}")
    role = (
        "superinterface" if supertype.is_interface else "abstract superclass" if supertype.is_abstract else "superclass"
    )
    origins = origins_text(klass, supertype)
    raise java_error(ILLEGAL_ACCESS, f"class {klass} cannot access its {role} {supertype} ({origins})")


def check_permitted(klass: Class, sealed: Class) -> None:
    if klass.module is not sealed.module:
        reason = f"same module check: subclass {in_module(klass)}, and sealed class {in_module(sealed)}"
    elif not klass.is_public and not same_package(klass, sealed):
        reason = f"same package check: non-public subclass {in_package(klass)}, and sealed class {in_package(sealed)}"
    elif not sealed.file.lists_class(sealed.file.permitted_subclasses, klass.name):
        reason = f"listed permitted subclass check: class {klass} is not a permitted subclass of {sealed}"
    else:
        return
    raise java_error(INCOMPATIBLE_CHANGE, f"Failed {reason}")


def in_module(klass: Class) -> str:
    return f"{klass} is in module '{module_name(klass.module)}' with loader {loader_text(klass.loader)}"


def in_package(klass: Class) -> str:
    name = klass.package.name.text if len(klass.package.name.text) > 0 else "unnamed"
    return f"{klass} is in package '{name}' with classloader {loader_text(klass.loader)}"
