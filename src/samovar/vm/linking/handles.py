"""What the VM reads in method handles: the way from a handle or a `MemberName` to the method that runs."""

from __future__ import annotations

from samovar.lowlevel import Ref, inline, reinterpret
from samovar.vm.classfile.members import Method
from samovar.vm.linking.known import KnownClass

NATIVES_CLASS = "java/lang/invoke/MethodHandleNatives"
NATIVES = KnownClass(NATIVES_CLASS)

MEMBER_NAME = KnownClass("java/lang/invoke/MemberName")
VM_TARGET = MEMBER_NAME.injected("vm_target", "J")  # The address of its Method or Field, once it is resolved.
FORM = KnownClass("java/lang/invoke/MethodHandle").field("form", "Ljava/lang/invoke/LambdaForm;")
VM_ENTRY = KnownClass("java/lang/invoke/LambdaForm").field("vmentry", "Ljava/lang/invoke/MemberName;")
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
