"""Access control (JVMS 5.4.4): modules, packages, subclasses and nests."""

from __future__ import annotations

from samovar.lowlevel import Error, cold, scratch_scope
from samovar.vm.classfile.descriptors import source_type
from samovar.vm.classfile.members import Member, Method
from samovar.vm.classfile.symbols import intern
from samovar.vm.exceptions import Thrown, exception_is, take_exception
from samovar.vm.heap.strings import string_text
from samovar.vm.linking.classes import Class, Module, class_of
from samovar.vm.linking.common import DETAIL_MESSAGE
from samovar.vm.linking.failures import ILLEGAL_ACCESS, refusal
from samovar.vm.linking.messages import loader_text, method_text, module_name, origins_text
from samovar.vm.linking.mirrors import module_object
from samovar.vm.linking.modules import exports, reads
from samovar.vm.linking.subtypes import is_subclass
from samovar.vm.threads.status import identity_hash


def same_package(first: Class, second: Class) -> bool:
    return first.package is second.package


def can_access_class(accessor: Class, klass: Class) -> bool:
    target = klass.innermost
    if same_package(accessor, target):
        return True
    if not target.is_public:
        return False
    module = accessor.module
    return module is target.module or (reads(module, target.module) and exports(target.package, module))


def check_class_access(accessor: Class, klass: Class) -> None:
    if not can_access_class(accessor, klass):
        raise class_access_error(accessor, klass.innermost)


@cold
def class_access_error(accessor: Class, klass: Class) -> Error:
    if klass.is_public:
        return refusal(ILLEGAL_ACCESS, module_denial(accessor, klass))
    message = f"failed to access class {klass} from class {accessor} ({origins_text(klass, accessor)})"
    return refusal(ILLEGAL_ACCESS, message)


def module_text(module: Module) -> str:
    if module.name is not None:
        return f"module {module_name(module)}"
    java_module = module_object(module)
    return f"unnamed module @0x{identity_hash(java_module) if java_module else 0:x}"


def module_denial(accessor: Class, klass: Class) -> str:
    """Why a public class is out of reach."""
    source, target = module_text(accessor.module), module_text(klass.module)
    reason = f"{source} does not read {target}"
    if reads(accessor.module, klass.module):
        reason = f"{target} does not export {klass.package.name.text.replace('/', '.')} to {source}"
    return f"class {accessor} (in {source}) cannot access class {klass} (in {target}) because {reason}"


def can_access_member(accessor: Class, referenced: Class, member: Member) -> bool:
    """`referenced` is the class through which the member is named."""
    holder = member.holder
    if member.is_public or accessor is holder:
        return True
    if member.is_private:
        return are_nestmates(accessor, holder)
    if same_package(accessor, holder):
        return True
    if not member.is_protected or not is_subclass(accessor, holder):
        return False
    return member.is_static or is_subclass(accessor, referenced) or is_subclass(referenced, accessor)


def check_method_access(accessor: Class, referenced: Class, method: Method) -> None:
    is_array_clone = referenced.is_array and method.name.text == "clone"
    if not is_array_clone and not can_access_member(accessor, referenced, method):
        modifiers = f"{'abstract ' if method.is_abstract else ''}{access_text(method)}"
        origins = origins_text(accessor, method.holder)
        raise member_access_error(accessor, method, f"{modifiers}method '{method_text(method)}' ({origins})")


def check_field_access(accessor: Class, referenced: Class, field: Member) -> None:
    if not can_access_member(accessor, referenced, field):
        origins = origins_text(accessor, field.holder)
        raise member_access_error(accessor, field, f"{access_text(field)}field {field.holder}.{field.name} ({origins})")


def access_text(member: Member) -> str:
    return "protected " if member.is_protected else "private " if member.is_private else ""


def member_access_error(accessor: Class, member: Member, description: str) -> Error:
    message = f"class {accessor} tried to access {description}"
    if member.is_private:
        if (reason := accessor.nest_error) is not None:
            message = f"{message}, ({reason})"
        if (reason := member.holder.nest_error) is not None:
            message = f"{message}, ({reason})"
    return refusal(ILLEGAL_ACCESS, message)


def are_nestmates(first: Class, second: Class) -> bool:
    return first is second or nest_host(first) is nest_host(second)


def nest_host(klass: Class) -> Class:
    """A class whose host is missing, or disowns it, is its own host."""
    host = klass.nest_host
    if host is None:
        host = klass
        if klass.has_file and klass.file.nest_host_index != 0:
            with scratch_scope():
                host = validated_host(klass)
        klass.nest_host = host
    return host


def validated_host(klass: Class) -> Class:
    from samovar.vm.linking.resolution import resolve_class

    index = klass.file.nest_host_index
    try:
        host = resolve_class(klass.pool, index)
    except Thrown:
        if exception_is("java/lang/VirtualMachineError"):
            raise
        error = take_exception()
        message = DETAIL_MESSAGE.get(error)
        detail = f"{class_of(error)}: {string_text(message)}" if message else f"{class_of(error)}"
        host_name = source_type(f"L{klass.pool.class_name_at(index)};")
        klass.nest_error = intern(f"Nest host resolution of {klass} with host {host_name} failed: {detail}")
        return klass
    if not same_package(klass, host):
        reason = "types are in different packages"
    elif not host.has_file or not host.file.lists_class(host.file.nest_members, klass.name):
        reason = "current type is not listed as a nest member"
    else:
        return host
    klass.nest_error = intern(
        f"Type {klass} (loader: {loader_text(klass.loader)}) is not a nest member of "
        f"type {host} (loader: {loader_text(host.loader)}): {reason}"
    )
    return klass
