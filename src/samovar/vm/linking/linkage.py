"""Linking a class (JVMS 5.4): verifying it, making its methods callable, and adding it to the hierarchy."""

from __future__ import annotations

from samovar.lowlevel import acquire_fence, cold, inline, release_fence, scratch_scope, static, unlikely
from samovar.vm.classfile.members import Method
from samovar.vm.code.dependencies import class_added
from samovar.vm.exceptions import java_error
from samovar.vm.interpreter.execution import prepare_method
from samovar.vm.linking.classes import Class, State, Subclass
from samovar.vm.linking.constraints import constrain_signature
from samovar.vm.linking.dispatch import declared_implementation
from samovar.vm.linking.failures import LINKAGE
from samovar.vm.linking.lookup import most_specific_methods
from samovar.vm.linking.messages import category_text, dotted, lineages_text, loader_text, method_text
from samovar.vm.linking.vtables import overridden_methods, takes_part_in_overriding
from samovar.vm.threads.safepoints import VmLock

hierarchy_lock = static(VmLock)


@inline
def link_class(klass: Class) -> None:
    if unlikely(not klass.is_linked):
        link_slowly(klass)
    acquire_fence()


@cold
def link_slowly(klass: Class) -> None:
    """The checks may load classes, so they hold no lock, and threads that race each make them."""
    from samovar.vm.classfile.verifier.verify import verify_class
    from samovar.vm.value_classes.constructors import check_constructors

    superclass = klass.superclass
    if superclass is not None:
        link_class(superclass)
    for interface in klass.interfaces:
        link_class(interface)
    with scratch_scope():
        verify_class(klass.file)
        if klass.value is not None or klass.has_special_places:
            check_constructors(klass)
        if superclass is not None and not klass.loader.is_boot and not klass.is_interface:
            constrain_overrides(klass, superclass)
            constrain_implementations(klass)
    with hierarchy_lock:
        if klass.is_linked:
            return
        for method in klass.methods:
            prepare_method(method)
        if superclass is not None and not klass.is_interface:
            add_subclass(superclass, klass)
        for interface in klass.interfaces:
            add_subclass(interface, klass)
        class_added(klass)
        release_fence()
        klass.state = State.LINKED


def add_subclass(supertype: Class, klass: Class) -> None:
    link = klass.home.arena.new(Subclass)
    link.klass = klass
    link.next = supertype.first_subclass
    release_fence()
    supertype.first_subclass = link


def constrain_overrides(klass: Class, superclass: Class) -> None:
    for method in klass.methods:
        if takes_part_in_overriding(method):
            for other in overridden_methods(method, superclass, klass.package):
                name = constrain_signature(method.descriptor, klass.loader, other.holder.loader)
                if name is not None:
                    raise java_error(
                        LINKAGE,
                        f"loader constraint violation for class {klass}: when selecting overriding method "
                        f"'{method_text(method)}' the class loader {loader_text(klass.loader)} of the selected "
                        f"method's type {klass}, and the class loader {loader_text(other.holder.loader)} for its super "
                        f"type {other.holder} have different Class objects for the type {dotted(name)} used in the "
                        f"signature {lineages_text(klass, other.holder)}",
                    )


def constrain_implementations(klass: Class) -> None:
    """Types under java/ are left out: their signatures name only the JDK's classes."""
    has_foreign_superclass = any(is_foreign(klass, other) for other in klass.lineage())
    if not has_foreign_superclass and not any(is_foreign(klass, other) for other in klass.all_interfaces):
        return
    for interface in klass.all_interfaces:
        if not interface.name.text.startswith("java/"):
            for method in interface.methods:
                if takes_part_in_overriding(method):
                    constrain_selections(klass, method)


def is_foreign(klass: Class, other: Class) -> bool:
    return other.loader is not klass.loader and not other.name.text.startswith("java/")


def constrain_selections(klass: Class, method: Method) -> None:
    target = declared_implementation(klass, method)
    if target is not None:
        constrain_selection(klass, method, target)
        return
    for candidate in most_specific_methods(klass, method.name, method.descriptor):
        constrain_selection(klass, method, candidate)


def constrain_selection(klass: Class, method: Method, target: Method) -> None:
    interface, holder = method.holder, target.holder
    name = None if target.is_abstract else constrain_signature(method.descriptor, holder.loader, interface.loader)
    if name is not None:
        raise java_error(
            LINKAGE,
            f"loader constraint violation in interface itable initialization for class {klass}: when selecting method "
            f"'{method_text(method)}' the class loader {loader_text(interface.loader)} for super interface "
            f"{interface}, and the class loader {loader_text(holder.loader)} of the selected method's "
            f"{category_text(holder)}, {holder} have different Class objects for the type {dotted(name)} used in the "
            f"signature {lineages_text(interface, holder)}",
        )
