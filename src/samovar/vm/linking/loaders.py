"""The `Loader` of each `java.lang.ClassLoader`, and the tables that it keeps."""

from __future__ import annotations

from samovar.lowlevel import NULL, Mutex, Ref, cold, inline, new, reinterpret, release_fence, static
from samovar.vm.classfile.symbols import Symbol, intern, known_symbol
from samovar.vm.linking.classes import Class, Loader, Module, Package, boot_loader, class_of
from samovar.vm.linking.common import CLASS_LOADER
from samovar.vm.linking.homes import entrust, make_mortal

VM_LOADER = CLASS_LOADER.injected("vm_loader", "J")
UNNAMED_MODULE = CLASS_LOADER.field("unnamedModule", "Ljava/lang/Module;")
PARALLEL_LOCKS = CLASS_LOADER.field("parallelLockMap", "Ljava/util/concurrent/ConcurrentHashMap;")

PLATFORM_LOADER = known_symbol("jdk/internal/loader/ClassLoaders$PlatformClassLoader")
APPLICATION_LOADER = known_symbol("jdk/internal/loader/ClassLoaders$AppClassLoader")

creation_lock = static(Mutex)


@inline
def loader_of(java_loader: Ref) -> Loader:
    """Null is the boot loader."""
    if not java_loader:
        return boot_loader
    address = VM_LOADER.get(java_loader)
    return reinterpret(Loader, address) if address != 0 else create_loader(java_loader)


@inline
def loader_object(loader: Loader) -> Ref:
    root = loader.object
    return NULL if root is None else root.get()


@cold
def create_loader(java_loader: Ref) -> Loader:
    with creation_lock:
        if VM_LOADER.get(java_loader) == 0:
            klass = class_of(java_loader)
            loader = new(Loader, next=boot_loader.next)
            loader.definer = loader
            loader.object = loader.roots.add(java_loader)
            loader.is_parallel_capable = bool(PARALLEL_LOCKS.get(java_loader))
            loader.is_privileged = klass.loader.is_boot and klass.name is PLATFORM_LOADER
            loader.is_builtin = loader.is_privileged or (klass.loader.is_boot and klass.name is APPLICATION_LOADER)
            loader.unnamed_module.loader = loader
            loader.unnamed_module.object = loader.roots.add(UNNAMED_MODULE.get(java_loader))
            if not loader.is_builtin:
                make_mortal(loader)
                entrust(loader, java_loader)
            release_fence()
            boot_loader.next = loader
            VM_LOADER.set(java_loader, reinterpret(int, loader))
    return reinterpret(Loader, VM_LOADER.get(java_loader))


def recorded_class(name: Symbol, loader: Loader) -> Class | None:
    """The class of this name for which the loader is an initiating loader."""
    with loader.lock:
        return loader.classes.get(name)


def package_name_of(class_name: str) -> str:
    return class_name[: max(class_name.rfind("/"), 0)]


def find_package(name: Symbol | None, loader: Loader) -> Package | None:
    if name is None:
        return None
    with loader.lock:
        return loader.packages.get(name)


def package_in(name: str, module: Module) -> Package:
    """The package of this name in the module's loader. If there is none yet, it becomes the module's."""
    symbol = intern(name)
    loader = module.loader
    with loader.lock:
        existing = loader.packages.get(symbol)
        if existing is not None:
            return existing
        package = loader.arena.new(Package)
        package.name = symbol
        package.module = module
        loader.packages[symbol] = package
        return package
