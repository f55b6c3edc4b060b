"""What the JDK's native library asks of the VM about loading: finding and defining classes, nests, and packages."""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, List, Ref, Span, i32, local, u8
from samovar.spec.layout import KIND_NAMES, PRIMITIVE_KINDS, Kind
from samovar.vm.classfile.constants import u2_list
from samovar.vm.classfile.file import Origin
from samovar.vm.classfile.members import Trait
from samovar.vm.classfile.symbols import Symbol, intern, lookup, sought
from samovar.vm.exceptions import Thrown, exception_is, java_error, take_exception
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.linking.access import are_nestmates, nest_host, same_package
from samovar.vm.linking.arrays import array_class_of, primitive_class
from samovar.vm.linking.classes import Class, Home, Package, boot_loader
from samovar.vm.linking.common import CLASS, STRING
from samovar.vm.linking.definition import define_class, define_hidden_class
from samovar.vm.linking.failures import ILLEGAL_ARGUMENT
from samovar.vm.linking.homes import depend_on, entrust, new_hidden_home
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.linkage import link_class
from samovar.vm.linking.loaders import find_package, loader_object, loader_of, recorded_class
from samovar.vm.linking.loading import find_loaded, try_load_class
from samovar.vm.linking.mirrors import CLASS_DATA
from samovar.vm.linking.modules import internal_name
from samovar.vm.linking.resolution import resolve_class
from samovar.vm.natives.entry import jvm_entry
from samovar.vm.threads.thread import current_thread

CLASS_NOT_FOUND = "java/lang/ClassNotFoundException"
LONGEST_NAME = 0xFFFF

# MethodHandleNatives.Constants
NESTMATE_CLASS = 0x1
HIDDEN_CLASS = 0x2
STRONG_LOADER_LINK = 0x4
ACCESS_VM_ANNOTATIONS = 0x8


def optional_name(name: str) -> Symbol | None:
    return intern(name) if len(name) > 0 else None


@jvm_entry("JVM_FindPrimitiveClass")
def find_primitive_class(name: str) -> Class:
    for kind in (*PRIMITIVE_KINDS, Kind.VOID):
        if name == KIND_NAMES[kind]:
            return primitive_class(kind)
    raise java_error(CLASS_NOT_FOUND, name)


@jvm_entry("JVM_FindClassFromBootLoader")
def find_boot_class(name: str) -> Class | None:
    return try_load_class(sought(name), boot_loader) if len(name) <= LONGEST_NAME else None


@jvm_entry("JVM_FindClassFromCaller")
def class_for_name(name: str, initializes: bool, loader: Ref, _caller: Ref) -> Class:
    klass = try_load_class(sought(name), loader_of(loader)) if len(name) <= LONGEST_NAME else None
    if klass is None:
        raise java_error(CLASS_NOT_FOUND, name)
    if initializes:
        initialize(klass)
    return klass


@jvm_entry("JVM_FindLoadedClass")
def find_loaded_class(loader: Ref, java_name: Ref) -> Class | None:
    name = lookup(internal_name(java_name)) if java_name else None
    if name is None:
        return None
    return (
        find_loaded(name, loader_of(loader)) if name.text.startswith("[") else recorded_class(name, loader_of(loader))
    )


@jvm_entry("JVM_DefineClassWithSource")
def define_with_source(name: str, loader: Ref, start: Address, length: i32, domain: Ref, source: str) -> Class:
    return define_class(optional_name(name), loader_of(loader), Span[u8](start, length), domain, source)


@jvm_entry("JVM_LookupDefineClass")
def define_for_lookup(
    host: Class, name: str, start: Address, length: i32, domain: Ref, initializes: bool, flags: i32, data: Ref
) -> Class:
    content = Span[u8](start, length)
    if flags & HIDDEN_CLASS == 0:
        klass = define_class(optional_name(name), host.loader, content, domain, "__JVM_LookupDefineClass__")
        return prepared(klass, host, initializes)
    nest = nest_host(host) if flags & NESTMATE_CLASS != 0 else None
    origin = Origin.PRIVILEGED if flags & ACCESS_VM_ANNOTATIONS != 0 else Origin.UNKNOWN
    is_tied = flags & STRONG_LOADER_LINK != 0
    home: Home = host.loader
    if not is_tied:
        home = new_hidden_home(host.loader)
    mirror = NULL
    try:
        klass = define_hidden_class(name, host, home, content, domain, origin)
        mirror = klass.mirror
        CLASS_DATA.set(mirror, data)
        klass.nest_host = klass if nest is None else nest
        if nest is not None:
            depend_on(home, nest)
        return prepared(klass, nest, initializes)
    finally:
        if not is_tied:
            entrust(home, mirror)


def prepared(klass: Class, neighbour: Class | None, initializes: bool) -> Class:
    if neighbour is not None and not same_package(klass, neighbour):
        raise java_error(ILLEGAL_ARGUMENT, "Lookup class and defined class are in different packages")
    if initializes:
        initialize(klass)
    else:
        link_class(klass)
    return klass


@jvm_entry("JVM_LatestUserDefinedLoader")
def latest_user_defined_loader() -> Ref:
    for frame in java_frames(current_thread()):
        loader = frame.method.holder.loader
        if not loader.is_privileged and not frame.method.has(Trait.HIDDEN):
            return loader_object(loader)
    return NULL


@jvm_entry("JVM_IsSameClassPackage")
def are_in_one_package(first: Class, second: Class) -> bool:
    return same_package(first, second)


@jvm_entry("JVM_AreNestMates")
def are_in_one_nest(first: Class, second: Class) -> bool:
    return are_nestmates(first, second)


@jvm_entry("JVM_GetNestHost")
def get_nest_host(klass: Class) -> Class:
    return nest_host(klass)


@jvm_entry("JVM_GetNestMembers")
def get_nest_members(klass: Class) -> Ref:
    """The host, and those of its listed members that load and agree."""
    host = nest_host(klass)
    with local(List[Class]) as members:
        members.append(host)
        for index in u2_list(host.file.nest_members):
            try:
                member = resolve_class(host.pool, index)
                if nest_host(member) is host:
                    members.append(member)
            except Thrown:
                if exception_is("java/lang/VirtualMachineError"):
                    raise
                take_exception()
        array = new_array(array_class_of(CLASS.get()), len(members))
        for position, listed in enumerate(members):
            store_element(array, position, listed.mirror)
        return array


def location_of(package: Package) -> Symbol | None:
    """Where its classes came from. A package of generated classes, such as proxies, came from nowhere."""
    if not package.has_classes:
        return None
    return package.source if package.module.name is None else package.module.location


@jvm_entry("JVM_GetSystemPackage")
def system_package_location(name: Ref) -> Ref:
    package = find_package(lookup(internal_name(name)), boot_loader)
    location = None if package is None else location_of(package)
    return NULL if location is None else new_string(location.text)


@jvm_entry("JVM_GetSystemPackages")
def system_package_names() -> Ref:
    with local(List[Symbol]) as names:
        with boot_loader.lock:
            for package in boot_loader.packages.values():
                if location_of(package) is not None and len(package.name.text) > 0:
                    names.append(package.name)
        array = new_array(array_class_of(STRING.get()), len(names))
        for position, name in enumerate(names):
            string = new_string(name.text)
            store_element(array, position, string)
        return array
