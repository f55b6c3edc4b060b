"""The module graph, as `java.lang.Module` reports it to the VM."""

from __future__ import annotations

from samovar.lowlevel import List, Mutex, Ref, reinterpret, release_fence, scratch_scope, static
from samovar.vm.archive.journal import Operation, record_call
from samovar.vm.classfile.symbols import Symbol, intern, lookup
from samovar.vm.exceptions import Thrown, java_error
from samovar.vm.heap.access import array_length, load_element
from samovar.vm.heap.strings import string_text
from samovar.vm.linking.classes import Module, Package, boot_loader, java_base
from samovar.vm.linking.failures import ILLEGAL_ARGUMENT, NULL_POINTER
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loaders import find_package, loader_of, package_in
from samovar.vm.linking.messages import loader_text, module_name
from samovar.vm.linking.mirrors import adopt_module_object
from samovar.vm.natives.entry import native

MODULE_CLASS = "java/lang/Module"
MODULE = KnownClass(MODULE_CLASS)
VM_MODULE = MODULE.injected("vm_module", "J")
NAME = MODULE.field("name", "Ljava/lang/String;")
LOADER = MODULE.field("loader", "Ljava/lang/ClassLoader;")

ILLEGAL_STATE = "java/lang/IllegalStateException"

graph_lock = static(Mutex)  # Guards every list of modules.


def reads(module: Module, other: Module) -> bool:
    if module.name is None or other is java_base or (other.name is None and module.reads_all_unnamed):
        return True
    with graph_lock:
        return other in module.reads


def exports(package: Package, module: Module) -> bool:
    if package.exported_to_all or package.module.name is None or package.module.is_open:
        return True
    if package.exported_to_unnamed and module.name is None:
        return True
    with graph_lock:
        return module in package.exported_to


def add_once(modules: List[Module], module: Module) -> None:
    with graph_lock:
        if module not in modules:
            modules.append(module)


def module_of(java_module: Ref) -> Module:
    if not java_module:
        raise java_error(NULL_POINTER, "module is null")
    address = VM_MODULE.get(java_module)
    return reinterpret(Module, address) if address != 0 else loader_of(LOADER.get(java_module)).unnamed_module


def optional_symbol(string: Ref) -> Symbol | None:
    return intern(string_text(string)) if string else None


def internal_name(string: Ref) -> str:
    return string_text(string).replace(".", "/")


@native(MODULE_CLASS, "defineModule0", "(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V")
def define_module(java_module: Ref, is_open: bool, version: Ref, location: Ref, packages: Ref) -> None:
    record_call(Operation.DEFINE_OPEN if is_open else Operation.DEFINE, java_module, version, location, packages)
    with scratch_scope():
        loader = loader_of(LOADER.get(java_module))
        name = intern(string_text(NAME.get(java_module)))
        module = java_base if loader.is_boot and name is java_base.name else loader.arena.new(Module)
        module.name = name
        module.loader = loader
        module.version = optional_symbol(version)
        module.location = optional_symbol(location)
        module.is_open = is_open
        count = array_length(packages) if packages else 0
        if module is not java_base:
            for index in range(count):
                check_new_package(internal_name(load_element(packages, index)), module)
        list_module(module)
        for index in range(count):
            package_in(internal_name(load_element(packages, index)), module)
        # Once java.base has an object, other threads expect to find all its packages.
        root = loader.roots.add(java_module)
        release_fence()
        module.object = root
        VM_MODULE.set(java_module, reinterpret(int, module))
        if module is java_base:
            adopt_module_object(module)


def list_module(module: Module) -> None:
    with graph_lock:
        last = module.loader.unnamed_module
        while last.name is not module.name and last.next_in_loader is not None:
            last = last.next_in_loader
        if last.name is not module.name:
            last.next_in_loader = module
            return
    raise already_defined(module)


def already_defined(module: Module) -> Thrown:
    return java_error(ILLEGAL_STATE, f"Module {module_name(module)} is already defined")


def check_new_package(name: str, module: Module) -> None:
    loader = module.loader
    if not loader.is_privileged and (name == "java" or name.startswith("java/")):
        culprit = f"Class loader (instance of): {loader_text(loader)}"
        raise java_error(
            ILLEGAL_ARGUMENT, f"{culprit} tried to define prohibited package name: {name.replace('/', '.')}"
        )
    existing = find_package(lookup(name), loader)
    if existing is None:
        return
    if existing.module.name is module.name:
        raise already_defined(module)
    other = existing.module.name
    owner = "the unnamed module" if other is None else f"another module, {other},"
    message = f"Package {name} for module {module_name(module)} is already in {owner} defined to the class loader"
    raise java_error(ILLEGAL_STATE, message)


@native("jdk/internal/loader/BootLoader", "setBootLoaderUnnamedModule0", "(Ljava/lang/Module;)V")
def set_boot_unnamed_module(java_module: Ref) -> None:
    boot_loader.unnamed_module.object = boot_loader.roots.add(java_module)
    adopt_module_object(boot_loader.unnamed_module)


@native(MODULE_CLASS, "addReads0", "(Ljava/lang/Module;Ljava/lang/Module;)V")
def add_reads(source: Ref, target: Ref) -> None:
    """A null target stands for every unnamed module."""
    record_call(Operation.READ, source, target)
    module = module_of(source)
    if target:
        add_once(module.reads, module_of(target))
    else:
        module.reads_all_unnamed = True


def own_package(java_module: Ref, name: Ref) -> Package:
    module = module_of(java_module)
    with scratch_scope():
        text = internal_name(name)
        package = package_in(text, module) if module.name is None else find_package(lookup(text), module.loader)
        if package is None or package.module is not module:
            raise java_error(ILLEGAL_ARGUMENT, f"Package {text} not found in from_module {module_name(module)}")
        return package


@native(MODULE_CLASS, "addExports0", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V")
def add_exports(source: Ref, package: Ref, target: Ref) -> None:
    record_call(Operation.EXPORT, source, package, target)
    add_once(own_package(source, package).exported_to, module_of(target))


@native(MODULE_CLASS, "addExportsToAll0", "(Ljava/lang/Module;Ljava/lang/String;)V")
def add_exports_to_all(source: Ref, package: Ref) -> None:
    record_call(Operation.EXPORT_TO_ALL, source, package)
    own_package(source, package).exported_to_all = True


@native(MODULE_CLASS, "addExportsToAllUnnamed0", "(Ljava/lang/Module;Ljava/lang/String;)V")
def add_exports_to_unnamed(source: Ref, package: Ref) -> None:
    record_call(Operation.EXPORT_TO_UNNAMED, source, package)
    own_package(source, package).exported_to_unnamed = True
