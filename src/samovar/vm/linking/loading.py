"""Finding a class by name (JVMS 5.3), through the boot loader's own sources or a Java loader's `loadClass`.

No lock is held while the boot loader works. Threads that race each define the class, and the first to record it wins.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, Span, scratch_scope, u8
from samovar.spec.layout import Kind
from samovar.vm.agents.events import admit_agent_code, agents, transformed
from samovar.vm.archive.classes import take_archived_file
from samovar.vm.classfile.descriptors import class_name_of, dimensions_of, kind_of
from samovar.vm.classfile.symbols import Symbol, intern, known_symbol, lookup, sought
from samovar.vm.exceptions import Thrown, exception_is, java_error, java_error_caused, take_exception
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import call_virtual
from samovar.vm.launch.options import options
from samovar.vm.linking.arrays import MAX_DIMENSIONS, array_class_of, primitive_class
from samovar.vm.linking.classes import Class, Loader, Module, boot_loader, class_of_mirror, java_base
from samovar.vm.linking.common import CLASS_LOADER
from samovar.vm.linking.constraints import record_class
from samovar.vm.linking.definition import (
    IMAGE_SCHEME,
    define_boot_class,
    define_class,
    parse_boot_class,
    parse_transformed,
)
from samovar.vm.linking.failures import NO_CLASS_DEFINITION, stop_if_peeking
from samovar.vm.linking.image import open_through_library, read_from_image
from samovar.vm.linking.loaders import find_package, loader_object, package_name_of, recorded_class
from samovar.vm.linking.messages import dotted, module_name
from samovar.vm.linking.paths import boot_class_path, read_from_path
from samovar.vm.threads.monitors import lock, unlock
from samovar.vm.values import as_ref

IMAGE_BUFFER = known_symbol("jdk/internal/jimage/NativeImageBuffer")  # It expects libjimage to have the image open.

LOAD_CLASS = CLASS_LOADER.method("loadClass", "(Ljava/lang/String;)Ljava/lang/Class;")


def load_class(name: Symbol, loader: Loader) -> Class:
    """Raises NoClassDefFoundError if there is none."""
    try:
        klass = try_load_class(name, loader)
    except Thrown:
        if not exception_is("java/lang/ClassNotFoundException"):
            raise
        raise java_error_caused(NO_CLASS_DEFINITION, name.text, take_exception()) from None
    if klass is None:
        stop_if_peeking()
        raise java_error(NO_CLASS_DEFINITION, name.text)
    return klass


def try_load_class(name: Symbol, loader: Loader) -> Class | None:
    """None if the boot loader has no such class, or a Java loader returns none. What that loader throws passes."""
    if name.text.startswith("["):
        innermost = innermost_name(name.text)
        with scratch_scope():
            element = None if len(innermost) == 0 else try_load_class(sought(innermost), loader)
        return array_named(name.text, element, True)
    klass = recorded_class(name, loader)
    if klass is not None:
        return klass
    if loader.is_boot or defers_to_boot(name, loader):
        klass = recorded_class(name, boot_loader)
        if klass is None:
            klass = load_boot_class(name)
    elif loader.is_builtin:
        klass = load_jdk_class(name, loader)
    if klass is None and not loader.is_boot:
        klass = load_through_java(name, loader)
    return None if klass is None else record_class(klass, loader)


def find_loaded(name: Symbol, loader: Loader) -> Class | None:
    """What `load_class` would give, if that is known without loading anything."""
    if name.text.startswith("["):
        innermost = lookup(innermost_name(name.text))
        return array_named(name.text, None if innermost is None else find_loaded(innermost, loader), False)
    klass = recorded_class(name, loader)
    if klass is None and defers_to_boot(name, loader):
        return recorded_class(name, boot_loader)
    return klass


def class_for_descriptor(descriptor: str, loader: Loader) -> Class:
    kind = kind_of(descriptor)
    return load_class(intern(class_name_of(descriptor)), loader) if kind == Kind.REFERENCE else primitive_class(kind)


def innermost_name(array_name: str) -> str:
    """The class name that an array's name ends with. It is empty for a primitive, or if the name is malformed."""
    element = array_name[dimensions_of(array_name) :]
    is_class = element.startswith("L") and element.endswith(";") and not element.startswith("L[")
    return class_name_of(element) if is_class else ""


def array_named(name: str, element: Class | None, may_create: bool) -> Class | None:
    """`element` is the class that `innermost_name` names."""
    dimensions = dimensions_of(name)
    if len(name) == dimensions + 1 and (kind := kind_of(name[dimensions:])) >= Kind.BOOLEAN:
        element = primitive_class(kind)
    for _ in range(dimensions):
        if element is None or dimensions > MAX_DIMENSIONS:
            return None
        element = array_class_of(element) if may_create else element.array_class
    return element


def boot_module_of(name: Symbol) -> Module:
    """Until java.base is defined, nothing else can be loaded."""
    if java_base.object is None:
        return java_base
    package = find_package(lookup(package_name_of(name.text)), boot_loader)
    return boot_loader.unnamed_module if package is None else package.module


def defers_to_boot(name: Symbol, loader: Loader) -> bool:
    """The JDK's loaders hand the packages of the boot loader's modules straight to it, so they need not be asked."""
    return loader.is_builtin and boot_module_of(name).name is not None


def load_boot_class(name: Symbol) -> Class | None:
    import samovar.vm.value_classes.exception_class as supplied

    stop_if_peeking()
    module = boot_module_of(name)
    with scratch_scope():
        if name is IMAGE_BUFFER:
            open_through_library()
        path = f"{name}.class"
        if module.name is None:
            content, entry = read_from_path(boot_class_path(), path)
            return define_found(name, content, entry)
        for patch in options.module_patches:
            if patch.module == module_name(module):
                content, entry = read_from_path(patch.path, path)
                if content.start:
                    return define_found(name, content, entry)
        if module is java_base and not agents.watch_loads and (file := take_archived_file(name)) is not None:
            return define_boot_class(file, "shared objects file")
        content = (
            read_from_image(module_name(module), name.text, boot_loader.arena)
            if name is not supplied.NAME
            else supplied.class_file()
        )
        return define_found(name, content, f"{IMAGE_SCHEME}{module_name(module)}")


def define_found(name: Symbol, content: Span[u8], source: str) -> Class | None:
    if not content.start:
        return None
    wanted = transformed(name.text, boot_loader, content, NULL)
    if wanted.content.start == content.start:
        return define_boot_class(parse_boot_class(name, content, source), source)
    klass = define_boot_class(parse_transformed(wanted, boot_loader, name.text), source)
    admit_agent_code(klass)
    return klass


def load_jdk_class(name: Symbol, loader: Loader) -> Class | None:
    """Do what a built-in loader would for a class in the image. It must have set up the package, by loading another."""
    stop_if_peeking()
    package = find_package(lookup(package_name_of(name.text)), loader)
    if package is None or (domain := package.domain) is None:
        return None
    with scratch_scope():
        module = module_name(package.module)
        content = read_from_image(module, name.text, None)
        return define_class(name, loader, content, domain.get(), f"{IMAGE_SCHEME}{module}") if content.start else None


def load_through_java(name: Symbol, loader: Loader) -> Class | None:
    stop_if_peeking()
    with scratch_scope():
        java_name = new_string(dotted(name))
    mirror = NULL
    if loader.is_parallel_capable:
        mirror = ask_loader(loader, java_name)
    else:
        lock(loader_object(loader))
        try:
            klass = recorded_class(name, loader)
            mirror = ask_loader(loader, java_name) if klass is None else klass.mirror
        finally:
            unlock(loader_object(loader))
    if not mirror:
        return None
    found = class_of_mirror(mirror)
    return found if found.name.text == name.text and found.has_file else None


def ask_loader(loader: Loader, java_name: Ref) -> Ref:
    method = LOAD_CLASS.get()
    return as_ref(call_virtual(method, loader_object(loader), java_name))
