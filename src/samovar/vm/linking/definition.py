"""Deriving a class from a class file (JVMS 5.3.5). No other thread can see the class until it is complete."""

from __future__ import annotations

from samovar.lowlevel import (
    NULL,
    List,
    Ref,
    Span,
    local,
    reinterpret,
    release_fence,
    scratch_scope,
    u8,
    u64,
)
from samovar.spec.opcodes import Op
from samovar.vm.agents.events import Transformation, admit_agent_code, transformed
from samovar.vm.classfile.file import ClassFile, Origin
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.parser import copy_into, parse_class
from samovar.vm.classfile.symbols import VOID_SIGNATURE, Symbol, intern, known_symbol
from samovar.vm.exceptions import java_error
from samovar.vm.launch.logs import outputs, write_log
from samovar.vm.launch.options import options
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.classes import Class, Home, Loader, boot_loader, java_base
from samovar.vm.linking.constraints import record_class
from samovar.vm.linking.creation import allocate_class, kept_classes
from samovar.vm.linking.failures import LINKAGE, site_being_linked
from samovar.vm.linking.homes import note_growth
from samovar.vm.linking.layout import lay_out_instances
from samovar.vm.linking.loaders import package_in, package_name_of
from samovar.vm.linking.messages import category_text, loader_text, origin_text
from samovar.vm.linking.mirrors import create_mirror, list_defined_class
from samovar.vm.linking.subtypes import is_subtype, record_supertypes
from samovar.vm.linking.supertypes import check_supertypes, load_supertypes
from samovar.vm.linking.vtables import plan_vtable
from samovar.vm.value_classes.declarations import declare_value_class, refuse_if_waiting

IMAGE_SCHEME = "jrt:/"

FINALIZE = known_symbol("finalize")
CLONEABLE = known_symbol("java/lang/Cloneable")

CLASSES_LOADED = counter("classes", "loaded")


def define_class(name: Symbol | None, loader: Loader, content: Span[u8], domain: Ref, source: str) -> Class:
    """Without a name, the class file's own is taken. `source` says where the bytes came from."""
    from samovar.vm.code.saved.meddling import note_definition

    is_from_jdk = loader.is_builtin and source.startswith(IMAGE_SCHEME)
    with scratch_scope():
        expected_name = "" if name is None else name.text
        wanted = transformed(expected_name, loader, content, domain)
        is_original = wanted.content.start == content.start
        if is_original:
            file = parse_original(content, loader, origin_in(loader, is_from_jdk), expected_name)
        else:
            file = parse_transformed(wanted, loader, expected_name)
        if loader.is_builtin and not is_from_jdk:
            note_definition(file.name.text, source)
        klass = derive_class(file, file.name, loader, domain)
        existing = record_class(klass, loader)
        if existing is not klass and is_from_jdk:
            return existing  # The VM itself read it from the image meanwhile, or the loader did.
        if existing is not klass:
            raise java_error(
                LINKAGE,
                f"loader {loader_text(loader)} attempted duplicate {category_text(klass)} definition for {klass}. "
                f"({origin_text(existing, True)})",
            )
        if is_from_jdk and klass.package.domain is None and len(options.module_patches) == 0:
            root = loader.roots.add(domain)
            release_fence()
            klass.package.domain = root
        announce(klass, source)
    if not is_original:
        admit_agent_code(klass)
    return klass


def parse_original(content: Span[u8], loader: Loader, origin: Origin, expected_name: str) -> ClassFile:
    from samovar.vm.code.saved.identities import fingerprint_of
    from samovar.vm.code.saved.proofs import keeps_proofs, proof_key, proofs

    if origin != Origin.UNKNOWN or not keeps_proofs():
        return parse_class(content, loader.arena, origin, expected_name)
    fingerprint = fingerprint_of(content)
    key = proof_key(fingerprint, expected_name)
    file = parse_class(content, loader.arena, origin if proofs.find(key) is None else Origin.WELL_FORMED, expected_name)
    file.fingerprint, file.proof_key = fingerprint, key
    return file


def parse_transformed(wanted: Transformation, loader: Loader, expected_name: str) -> ClassFile:
    """An agent's bytes are verified in any loader."""
    origin = Origin.UNKNOWN if options.verify_other_classes else Origin.UNVERIFIED
    origin |= Origin.PRIVILEGED if loader.is_privileged else Origin.UNKNOWN
    file = parse_class(wanted.content, loader.arena, origin, expected_name)
    if wanted.basis.start != wanted.content.start:
        file.basis = copy_into(loader.arena, wanted.basis)
    return file


def parse_boot_class(name: Symbol, content: Span[u8], source: str) -> ClassFile:
    is_in_image = source.startswith(IMAGE_SCHEME)
    origin = origin_in(boot_loader, is_in_image)
    return parse_class(content, boot_loader.arena, origin | Origin.LASTING if is_in_image else origin, name.text)


def define_boot_class(file: ClassFile, source: str) -> Class:
    """Returns another thread's class, if that one was first."""
    klass = derive_class(file, file.name, boot_loader, NULL)
    winner = record_class(klass, boot_loader)
    if winner is klass:
        if klass.module.name is None:
            klass.package.source = intern(source)
        announce(klass, source)
    return winner


def define_hidden_class(name: str, host: Class, home: Home, content: Span[u8], domain: Ref, origin: Origin) -> Class:
    """No loader records a hidden class, and its name, made unique by an address, resolves only in its own pool."""
    loader = host.loader
    with scratch_scope():
        file = parse_class(content, home.arena, origin | Origin.HIDDEN | origin_in(loader, host.file.is_trusted), "")
        unique = intern(f"{name if len(name) > 0 else file.name.text}+0x{reinterpret(int, file):016x}")
        klass = derive_class(file, unique, home, domain)
        file.pool.resolved[file.this_index] = u64(klass.address)
        if 0 <= (birthplace := site_being_linked.value - host.file.content.start) < len(host.file.content):
            klass.birthplace = birthplace
        announce(klass, f"{host}")
    return klass


def origin_in(loader: Loader, is_from_jdk: bool) -> Origin:
    is_verified = options.verify_boot_classes if loader.is_boot or is_from_jdk else options.verify_other_classes
    origin = Origin.UNKNOWN if is_verified else Origin.TRUSTED if is_from_jdk else Origin.UNVERIFIED
    return origin | Origin.PRIVILEGED if loader.is_privileged else origin


def derive_class(file: ClassFile, name: Symbol, home: Home, domain: Ref) -> Class:
    loader = home.definer
    refuse_if_waiting(name, loader)
    note_growth(home, len(file.content))
    package_name = package_name_of(name.text)
    if not loader.is_privileged and name.text.startswith("java/"):
        culprit = f"Class loader (instance of): {loader_text(loader)}"
        message = f"{culprit} tried to load prohibited package name: {package_name.replace('/', '.')}"
        raise java_error("java/lang/SecurityException", message)
    is_booting = java_base.object is None
    package = package_in(package_name, java_base if is_booting else loader.unnamed_module)
    with local(List[Class]) as interfaces, local(List[Method]) as vtable:
        superclass = load_supertypes(file, loader, interfaces)
        plan_vtable(file, superclass, package, vtable)
        klass = allocate_class(name, package, home, file.flags, len(vtable))
        for index, method in enumerate(vtable):
            klass.vtable[index] = reinterpret(int, method)
        klass.superclass = superclass
        klass.interfaces = kept_classes(klass, interfaces.span)
    adopt_file(klass, file)
    check_supertypes(klass)
    inherit(klass)
    if file.traits & Trait.VALUE_CLASS:
        declare_value_class(klass)
    lay_out_instances(klass)
    create_mirror(klass, domain)
    return klass


def adopt_file(klass: Class, file: ClassFile) -> None:
    klass.file = file
    klass.pool = file.pool
    file.pool.holder = klass
    klass.fields = file.fields
    klass.methods = file.methods
    klass.is_hidden = file.origin & Origin.HIDDEN != 0
    for field in file.fields:
        field.holder = klass
    for method in file.methods:
        method.holder = klass
        if klass.is_interface and not method.is_static and not method.is_abstract:
            klass.has_default_methods = True


def inherit(klass: Class) -> None:
    superclass = klass.superclass
    gather_interfaces(klass)
    record_supertypes(klass, superclass, klass.all_interfaces, not klass.is_interface)
    klass.is_cloneable = any(interface.name is CLONEABLE for interface in klass.all_interfaces)
    finalizer = klass.file.declared_method(FINALIZE, VOID_SIGNATURE)
    if finalizer is None or finalizer.is_static:
        klass.has_finalizer = superclass is not None and superclass.has_finalizer
    else:
        is_empty = finalizer.code_length == 1 and finalizer.code[0] == Op.RETURN
        klass.has_finalizer = options.finalization_enabled and not is_empty


def gather_interfaces(klass: Class) -> None:
    superclass = klass.superclass
    if superclass is None:
        return
    with local(List[Class]) as found:
        for inherited in superclass.all_interfaces:
            found.append(inherited)
        for interface in klass.interfaces:
            if not is_subtype(superclass, interface) and interface not in found:
                found.append(interface)
                for above in interface.all_interfaces:
                    if above not in found:
                        found.append(above)
        is_unchanged = len(found) == len(superclass.all_interfaces)
        klass.all_interfaces = superclass.all_interfaces if is_unchanged else kept_classes(klass, found.span)


def announce(klass: Class, source: str) -> None:
    klass.package.has_classes = True
    list_defined_class(klass)
    CLASSES_LOADED.add()
    if options.log_class_loading:
        write_log(outputs.class_loading, f"[info][class,load] {klass} source: {source}\n")
