"""Making `java.lang.Class` objects."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, release_fence, u32
from samovar.spec.modifiers import ACC_ABSTRACT, ACC_FINAL, ACC_PRIVATE, ACC_PROTECTED, ACC_PUBLIC
from samovar.vm.heap.access import field_at
from samovar.vm.heap.allocation import new_mirror
from samovar.vm.heap.shapes import MIRROR_PREFIX
from samovar.vm.linking.classes import MIRROR_CLASS_OFFSET, Class, Module
from samovar.vm.linking.common import CLASS
from samovar.vm.linking.layout import lay_out_statics
from samovar.vm.linking.loaders import loader_object

CLASS_LOADER = CLASS.field("classLoader", "Ljava/lang/ClassLoader;")
MODULE = CLASS.field("module", "Ljava/lang/Module;")
COMPONENT_TYPE = CLASS.field("componentType", "Ljava/lang/Class;")
PROTECTION_DOMAIN = CLASS.field("protectionDomain", "Ljava/security/ProtectionDomain;")
CLASS_DATA = CLASS.field("classData", "Ljava/lang/Object;")
MODIFIERS = CLASS.field("modifiers", "C")
PRIMITIVE = CLASS.field("primitive", "Z")


def create_mirror(klass: Class, domain: Ref) -> None:
    """This does nothing until java.lang.Class is loaded: start-up comes back for the classes that precede it."""
    class_class = CLASS.peek()
    if class_class is None:
        return
    reference_count, size = lay_out_statics(klass, class_class.instance_size + MIRROR_PREFIX)
    mirror = new_mirror(class_class, reference_count, size)
    field_at(u32, mirror, MIRROR_CLASS_OFFSET)[0] = klass.address
    klass.mirror = mirror
    klass.home.roots.add(mirror)
    if klass.home.is_mortal:
        klass.shape.keeper = mirror
    CLASS_LOADER.set(mirror, loader_object(klass.loader))
    MODULE.set(mirror, module_object(klass.module))
    PROTECTION_DOMAIN.set(mirror, domain)
    MODIFIERS.set(mirror, modifiers_of(klass))
    PRIMITIVE.set(mirror, klass.is_primitive)
    if (component := klass.component) is not None:
        COMPONENT_TYPE.set(mirror, component.mirror)


def modifiers_of(klass: Class) -> int:
    """As `Class.getModifiers`."""
    if klass.has_file:
        return klass.file.modifiers
    innermost = klass.innermost
    declared = innermost.file.modifiers if innermost.has_file else ACC_PUBLIC
    return declared & (ACC_PUBLIC | ACC_PROTECTED | ACC_PRIVATE) | ACC_ABSTRACT | ACC_FINAL


def module_object(module: Module) -> Ref:
    root = module.object
    return NULL if root is None else root.get()


def adopt_module_object(module: Module) -> None:
    """Tell the classes that were defined before their module had an object."""
    with module.loader.lock:
        for klass in module.loader.defined_classes():
            if klass.module is module:
                MODULE.set(klass.mirror, module_object(module))


def list_defined_class(klass: Class) -> None:
    with klass.loader.lock:
        klass.next_in_loader = klass.loader.first_class
        release_fence()
        klass.loader.first_class = klass
        if klass.mirror:  # Its module may have got an object since the mirror was made.
            MODULE.set(klass.mirror, module_object(klass.module))
