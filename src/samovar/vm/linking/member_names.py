"""The native methods of `MethodHandleNatives`, which resolve a `MemberName` and retarget a call site."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, full_fence, i32, reinterpret, release_fence, scratch_scope, u64
from samovar.spec.layout import Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.constants import ReferenceKind
from samovar.vm.classfile.members import Field, Member, Method, Trait
from samovar.vm.classfile.symbols import Symbol, intern, known_symbol, sought
from samovar.vm.code.dependencies import call_site_retargeted
from samovar.vm.exceptions import Thrown, exception_is, java_error, take_exception
from samovar.vm.heap.access import array_length, load_element, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.strings import intern_text, new_string, string_text
from samovar.vm.linking.arrays import array_class_of, descriptor_of
from samovar.vm.linking.classes import Class, Dispatch, class_of, class_of_mirror
from samovar.vm.linking.common import CLASS, OBJECT
from samovar.vm.linking.failures import ILLEGAL_ARGUMENT, INTERNAL, LINKAGE, NO_SUCH_FIELD, NO_SUCH_METHOD
from samovar.vm.linking.handles import CALL_SITE_TARGET, MEMBER_NAME, NATIVES_CLASS, VM_TARGET
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.linkage import link_class
from samovar.vm.linking.lookup import find_method
from samovar.vm.linking.methods import Invocation, dispatch_of, resolve_invocation
from samovar.vm.linking.polymorphic import is_polymorphic_declaration, polymorphic_declaration
from samovar.vm.linking.resolution import constrain_field, required_field
from samovar.vm.natives.boxing import box
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.members import field_of_reflected, is_trusted_final, method_of_reflected

MEMBER = "Ljava/lang/invoke/MemberName;"
RETARGET = "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"

DECLARING_CLASS = MEMBER_NAME.field("clazz", "Ljava/lang/Class;")
NAME = MEMBER_NAME.field("name", "Ljava/lang/String;")
TYPE = MEMBER_NAME.field("type", "Ljava/lang/Object;")
FLAGS = MEMBER_NAME.field("flags", "I")

METHOD_TYPE = KnownClass("java/lang/invoke/MethodType")
RESULT_TYPE = METHOD_TYPE.field("rtype", "Ljava/lang/Class;")
PARAMETER_TYPES = METHOD_TYPE.field("ptypes", "[Ljava/lang/Class;")
REFLECTED_FIELD = known_symbol("java/lang/reflect/Field")

# MethodHandleNatives.Constants
IS_METHOD = 0x0001_0000
IS_CONSTRUCTOR = 0x0002_0000
IS_FIELD = 0x0004_0000
CALLER_SENSITIVE = 0x0010_0000
TRUSTED_FINAL = 0x0020_0000
KIND_SHIFT = 24
KIND_MASK = 0xF
LOOKUP_UNCONDITIONAL = 0x20
PUT_AFTER_GET = ReferenceKind.PUT_FIELD - ReferenceKind.GET_FIELD


def reference_kind(member: Ref) -> int:
    return FLAGS.get(member) >> KIND_SHIFT & KIND_MASK


def describe(member: Ref, target: Member, holder: Class, flags: int, kind: int) -> None:
    VM_TARGET.set(member, reinterpret(int, target))
    FLAGS.set(member, target.flags | flags | kind << KIND_SHIFT)
    DECLARING_CLASS.set(member, holder.mirror)


def describe_field(member: Ref, field: Field, is_setter: bool) -> None:
    kind = int(ReferenceKind.GET_STATIC if field.is_static else ReferenceKind.GET_FIELD)
    flags = IS_FIELD | TRUSTED_FINAL if is_trusted_final(field) else IS_FIELD
    describe(member, field, field.holder, flags, kind + PUT_AFTER_GET if is_setter else kind)


def describe_method(member: Ref, method: Method, referenced: Class, dispatch: Dispatch) -> None:
    holder = method.holder
    link_class(holder)
    if dispatch == Dispatch.DIRECT:
        kind = ReferenceKind.INVOKE_STATIC if method.is_static else ReferenceKind.INVOKE_SPECIAL
    elif holder.is_interface and referenced.is_interface:
        kind = ReferenceKind.INVOKE_INTERFACE
    else:
        kind = ReferenceKind.INVOKE_VIRTUAL
    if holder.is_interface and (
        kind == ReferenceKind.INVOKE_VIRTUAL or (method.is_abstract and dispatch == Dispatch.DIRECT)
    ):
        holder = referenced  # Java expects a class to declare what is called virtually.
    flags = IS_CONSTRUCTOR if method.is_constructor else IS_METHOD
    describe(member, method, holder, flags | CALLER_SENSITIVE if method.has(Trait.CALLER_SENSITIVE) else flags, kind)


@native(NATIVES_CLASS, "init", f"({MEMBER}Ljava/lang/Object;)V")
def init_from_reflected(member: Ref, reflected: Ref) -> None:
    if class_of(reflected).name is REFLECTED_FIELD:
        describe_field(member, field_of_reflected(reflected), False)
        return
    method = method_of_reflected(reflected)
    if not is_polymorphic_declaration(method):
        opcode = Op.INVOKESTATIC if method.is_static else Op.INVOKEVIRTUAL
        describe_method(member, method, method.holder, dispatch_of(opcode, method))


@native(NATIVES_CLASS, "resolve", f"({MEMBER}Ljava/lang/Class;IZ){MEMBER}")
def resolve(member: Ref, caller: Class | None, lookup_mode: i32, is_speculative: bool) -> Ref:
    """A speculative resolution gives null where another throws."""
    if VM_TARGET.get(member) != 0:
        return member
    if not DECLARING_CLASS.get(member) or not NAME.get(member) or not TYPE.get(member):
        raise java_error(ILLEGAL_ARGUMENT, "nothing to resolve")
    with scratch_scope():
        try:
            if resolve_member(member, caller, lookup_mode & LOOKUP_UNCONDITIONAL == 0, is_speculative):
                return member
        except Thrown:
            if not is_speculative or not exception_is(LINKAGE):
                raise
            take_exception()
    if is_speculative:
        return NULL
    if FLAGS.get(member) & IS_FIELD != 0:
        raise java_error(NO_SUCH_FIELD, "field resolution failed")
    raise java_error(NO_SUCH_METHOD, "method resolution failed")


def resolve_member(member: Ref, caller: Class | None, is_constrained: bool, is_speculative: bool) -> bool:
    referenced = class_of_mirror(DECLARING_CLASS.get(member))
    if referenced.is_primitive:
        return False
    if referenced.is_array:
        referenced = OBJECT.get()
    link_class(referenced)
    name = sought(string_text(NAME.get(member)))
    descriptor = descriptor_symbol(TYPE.get(member))
    kind = reference_kind(member)
    if FLAGS.get(member) & IS_FIELD != 0:
        field = required_field(referenced, name, descriptor)
        if caller is not None and is_constrained:
            constrain_field(caller, field)
        describe_field(member, field, kind >= ReferenceKind.PUT_FIELD)
        return True
    # Looking for a ready-made lambda form often misses, and an exception would be slow.
    is_ordinary = polymorphic_declaration(referenced, name) is None
    if is_speculative and is_ordinary and find_method(referenced, name, descriptor) is None:
        return False
    opcode = opcode_of(kind)
    method = resolve_invocation(Invocation(opcode, caller, referenced, name, descriptor), is_constrained)
    if is_polymorphic_declaration(method) or method.is_class_initializer:
        return False
    describe_method(member, method, referenced, dispatch_of(opcode, method))
    return True


def opcode_of(kind: int) -> int:
    match kind:
        case ReferenceKind.INVOKE_STATIC:
            return Op.INVOKESTATIC
        case ReferenceKind.INVOKE_VIRTUAL:
            return Op.INVOKEVIRTUAL
        case ReferenceKind.INVOKE_INTERFACE:
            return Op.INVOKEINTERFACE
        case _:
            return Op.INVOKESPECIAL


def descriptor_symbol(member_type: Ref) -> Symbol:
    """A member's type is a `MethodType`, a `Class` or a descriptor."""
    if class_of(member_type) is CLASS.peek():
        return intern(descriptor_of(class_of_mirror(member_type)))
    if class_of(member_type) is not METHOD_TYPE.peek():
        return intern(string_text(member_type))
    types = PARAMETER_TYPES.get(member_type)
    text = "("
    for index in range(array_length(types)):
        text += descriptor_of(class_of_mirror(load_element(types, index)))
    return intern(f"{text}){descriptor_of(class_of_mirror(RESULT_TYPE.get(member_type)))}")


def resolved_member(member: Ref) -> Member:
    if not member or VM_TARGET.get(member) == 0:
        raise java_error(INTERNAL, "mname not resolved")
    return reinterpret(Member, VM_TARGET.get(member))


def resolved_field(member: Ref) -> Field:
    return reinterpret(Field, resolved_member(member))


@native(NATIVES_CLASS, "expand", f"({MEMBER})V")
def expand(member: Ref) -> None:
    """Fill in whatever a resolved member lacks."""
    target = resolved_member(member)
    if not DECLARING_CLASS.get(member):
        DECLARING_CLASS.set(member, target.holder.mirror)
    if not NAME.get(member):
        name = intern_text(target.name.text)
        NAME.set(member, name)
    if not TYPE.get(member):
        descriptor = new_string(target.descriptor.text)
        TYPE.set(member, descriptor)


@native(NATIVES_CLASS, "objectFieldOffset", f"({MEMBER})J")
@native(NATIVES_CLASS, "staticFieldOffset", f"({MEMBER})J")
def field_offset(member: Ref) -> int:
    return resolved_field(member).offset


@native(NATIVES_CLASS, "staticFieldBase", f"({MEMBER})Ljava/lang/Object;")
def static_field_base(member: Ref) -> Ref:
    return resolved_field(member).holder.mirror


@native(NATIVES_CLASS, "getMemberVMInfo", f"({MEMBER})Ljava/lang/Object;")
def member_info(member: Ref) -> Ref:
    """For the JDK's assertions: an index, which is negative if there is no dispatch, and a target."""
    is_field = FLAGS.get(member) & IS_FIELD != 0
    kind = reference_kind(member)
    dispatches = kind == ReferenceKind.INVOKE_VIRTUAL or kind == ReferenceKind.INVOKE_INTERFACE
    index = box(
        Kind.LONG, u64(field_offset(member) if is_field else resolved_member(member).index if dispatches else -1)
    )
    info = new_array(array_class_of(OBJECT.get()), 2)
    store_element(info, 0, index)
    store_element(info, 1, DECLARING_CLASS.get(member) if is_field else member)
    return info


@native(NATIVES_CLASS, "getNamedCon", "(I[Ljava/lang/Object;)I")
def named_constant(_which: i32, _name: Ref) -> i32:
    """The JDK's assertions compare as many constants as the VM names, and it names none."""
    return 0


@native(NATIVES_CLASS, "setCallSiteTargetNormal", RETARGET)
@native(NATIVES_CLASS, "setCallSiteTargetVolatile", RETARGET)
def set_call_site_target(call_site: Ref, target: Ref) -> None:
    release_fence()
    CALL_SITE_TARGET.set(call_site, target)
    full_fence()
    call_site_retargeted(call_site)


@native(NATIVES_CLASS, "registerNatives", "()V")
def register_natives() -> None:
    """The methods above are bound by name."""
