"""What the VM reads in method handles: the way from a handle or a `MemberName` to the method that runs."""

from __future__ import annotations

from samovar.lowlevel import Ref, inline, reinterpret
from samovar.vm.classfile.members import Method
from samovar.vm.heap.allocation import new_object
from samovar.vm.linking.known import KnownClass

NATIVES_CLASS = "java/lang/invoke/MethodHandleNatives"
NATIVES = KnownClass(NATIVES_CLASS)

MEMBER_NAME = KnownClass("java/lang/invoke/MemberName")
VM_TARGET = MEMBER_NAME.injected("vm_target", "J")  # The address of its Method or Field, once it is resolved.
FORM = KnownClass("java/lang/invoke/MethodHandle").field("form", "Ljava/lang/invoke/LambdaForm;")
VM_ENTRY = KnownClass("java/lang/invoke/LambdaForm").field("vmentry", "Ljava/lang/invoke/MemberName;")
RESOLVED_METHOD = KnownClass("java/lang/invoke/ResolvedMethodName")
RESOLVED_TARGET = RESOLVED_METHOD.injected("vm_target", "J")
RESOLVED_HOLDER = RESOLVED_METHOD.field("vmholder", "Ljava/lang/Class;")
CALL_SITE_TARGET = KnownClass("java/lang/invoke/CallSite").field("target", "Ljava/lang/invoke/MethodHandle;")


@inline
def member_target(member: Ref) -> Method:
    """The method that a `linkTo` intrinsic calls, or dispatches on."""
    return reinterpret(Method, VM_TARGET.get(member))


@inline
def form_target(handle: Ref) -> Method:
    """The static method that `invokeBasic` calls, with the handle as its first argument."""
    return member_target(VM_ENTRY.get(FORM.get(handle)))


@inline
def call_site_target(call_site: Ref) -> Ref:
    return CALL_SITE_TARGET.get(call_site)


def new_resolved_method(method: Method) -> Ref:
    """A `ResolvedMethodName`: a method as an object, which keeps its class alive."""
    resolved = new_object(RESOLVED_METHOD.initialized())
    RESOLVED_TARGET.set(resolved, reinterpret(int, method))
    RESOLVED_HOLDER.set(resolved, method.holder.mirror)
    return resolved


def resolved_target(resolved: Ref) -> Method:
    return reinterpret(Method, RESOLVED_TARGET.get(resolved))
