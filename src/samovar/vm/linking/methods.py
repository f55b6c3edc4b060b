"""Resolving a method (JVMS 5.4.3.3 and 5.4.3.4), and the checks that each kind of invocation adds to that."""

from __future__ import annotations

from typing import NamedTuple

from samovar.lowlevel import Error
from samovar.spec.opcodes import Op
from samovar.vm.classfile.members import NO_INDEX, Method
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.linking.access import check_method_access
from samovar.vm.linking.classes import Class, Dispatch
from samovar.vm.linking.constraints import constrain_signature
from samovar.vm.linking.dispatch import default_method
from samovar.vm.linking.failures import ABSTRACT_METHOD, INCOMPATIBLE_CHANGE, LINKAGE, NO_SUCH_METHOD, refusal
from samovar.vm.linking.lookup import declared_method, find_method
from samovar.vm.linking.messages import lineages_text, loader_text, method_text, signature_text
from samovar.vm.linking.polymorphic import intrinsic_method, polymorphic_declaration
from samovar.vm.linking.subtypes import is_subclass


class Invocation(NamedTuple):
    """A reference to a method, and how it is used."""

    opcode: int
    accessor: Class | None  # None skips the access checks.
    referenced: Class
    name: Symbol
    descriptor: Symbol


def quoted(call: Invocation) -> str:
    return f"'{signature_text(f'{call.referenced}.', call.name, call.descriptor)}'"


def resolve_invocation(call: Invocation, is_constrained: bool) -> Method:
    """For invokespecial the result is the method to run; otherwise, it is the one to dispatch on.

    For `invokeExact` and its kind it is their declaration, which cannot be run.
    """
    check_referenced_kind(call)
    declaration = polymorphic_declaration(call.referenced, call.name)
    method = declaration if declaration is not None else find_method(call.referenced, call.name, call.descriptor)
    if method is None:
        raise refusal(NO_SUCH_METHOD, quoted(call))
    if (accessor := call.accessor) is not None:
        check_method_access(accessor, call.referenced, method)
        if is_constrained and declaration is None:
            constrain_method(call, accessor, method)
    if method.is_static != (call.opcode == Op.INVOKESTATIC):
        raise wrong_method_kind_error(call, method)
    if declaration is not None:
        return intrinsic_method(declaration, call.descriptor)
    return select_special(call, method) if call.opcode == Op.INVOKESPECIAL else method


def dispatch_of(opcode: int, method: Method) -> Dispatch:
    if opcode == Op.INVOKESTATIC or opcode == Op.INVOKESPECIAL or method.is_private:
        return Dispatch.DIRECT
    if method.holder.is_interface:
        return Dispatch.INTERFACE
    is_bound = method.vtable_index == NO_INDEX or method.is_final or method.holder.is_final
    return Dispatch.DIRECT if is_bound else Dispatch.VIRTUAL


def check_referenced_kind(call: Invocation) -> None:
    if call.opcode == Op.INVOKEVIRTUAL and call.referenced.is_interface:
        raise refusal(INCOMPATIBLE_CHANGE, f"Found interface {call.referenced}, but class was expected")
    if call.opcode == Op.INVOKEINTERFACE and not call.referenced.is_interface:
        raise refusal(INCOMPATIBLE_CHANGE, f"Found class {call.referenced}, but interface was expected")


def wrong_method_kind_error(call: Invocation, method: Method) -> Error:
    if call.opcode == Op.INVOKESTATIC:
        return refusal(INCOMPATIBLE_CHANGE, f"Expected static method {quoted(call)}")
    if call.opcode == Op.INVOKEVIRTUAL:
        return refusal(INCOMPATIBLE_CHANGE, f"Expecting non-static method {quoted(call)}")
    text = quoted(call) if call.opcode == Op.INVOKEINTERFACE else f"'{method_text(method)}'"
    return refusal(INCOMPATIBLE_CHANGE, f"Expected instance not static method {text}")


def constrain_method(call: Invocation, accessor: Class, method: Method) -> None:
    holder = method.holder
    name = constrain_signature(call.descriptor, accessor.loader, holder.loader)
    if name is not None:
        kind = "interface method" if call.referenced.is_interface else "method"
        raise refusal(
            LINKAGE,
            f"loader constraint violation: when resolving {kind} {quoted(call)} the class loader "
            f"{loader_text(accessor.loader)} of the current class, {accessor.name}, and the class loader "
            f"{loader_text(holder.loader)} for the method's defining class, {holder.name}, have different Class "
            f"objects for the type {name} used in the signature {lineages_text(accessor, holder)}",
        )


def select_special(call: Invocation, method: Method) -> Method:
    """The selection that JVMS 6.5 gives for invokespecial."""
    if method.is_constructor:
        if method.holder is not call.referenced:
            signature = signature_text("", call.name, call.descriptor)
            raise refusal(NO_SUCH_METHOD, f"{call.referenced}: method '{signature}' not found")
        return method
    start = special_search_start(call)
    target = instance_method(start, call.name, call.descriptor)
    if target is None:
        target = default_method(start, method)
    if (
        target is None
        and not start.is_interface
        and any(interface.has_default_methods for interface in start.all_interfaces)
    ):
        return method  # As on HotSpot, a method handle can be made for it, and throws when it is called.
    if target is None and start.is_interface:
        raise refusal(ABSTRACT_METHOD, quoted(call))
    if target is None or target.is_abstract:
        raise refusal(ABSTRACT_METHOD, f"'{method_text(method if target is None else target)}'")
    return target


def special_search_start(call: Invocation) -> Class:
    accessor, referenced = call.accessor, call.referenced
    if accessor is None or accessor is referenced:
        return referenced
    if referenced.is_interface:
        if not any(interface is referenced for interface in accessor.interfaces):
            message = f"Interface method reference: {quoted(call)}, is not in a direct superinterface of {accessor}"
            raise refusal(INCOMPATIBLE_CHANGE, message)
        return referenced
    superclass = accessor.superclass
    return superclass if superclass is not None and is_subclass(accessor, referenced) else referenced


def instance_method(start: Class, name: Symbol, descriptor: Symbol) -> Method | None:
    for holder in start.lineage():
        method = declared_method(holder, name, descriptor)
        is_visible = method is not None and (holder is start or not start.is_interface or method.is_public)
        if method is not None and is_visible and not method.is_static:
            return method
    return None
