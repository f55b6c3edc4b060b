"""The first classes.

A mirror is an instance of java.lang.Class, which has supertypes of its own. So those few classes are defined without
mirrors, and get them once java.lang.Class has a layout. Modules wait likewise: mirrors have a null module until
`java.lang.Module` defines java.base (modules.py).
"""

from __future__ import annotations

from samovar.lowlevel import NULL
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.linking.arrays import array_class_of, create_primitives
from samovar.vm.linking.classes import boot_loader, java_base
from samovar.vm.linking.common import CLASS, OBJECT, STRING, THROWABLE
from samovar.vm.linking.known import bind_known_class, index_known_classes
from samovar.vm.linking.linkage import link_class
from samovar.vm.linking.mirrors import create_mirror

JAVA_BASE = known_symbol("java.base")


def start_linking() -> None:
    """This needs symbols, the heap and a current thread. It runs no Java code."""
    boot_loader.unnamed_module.loader = boot_loader
    boot_loader.definer = boot_loader
    java_base.loader = boot_loader
    java_base.name = JAVA_BASE
    index_known_classes()
    CLASS.get()
    for klass in boot_loader.defined_classes():
        create_mirror(klass, NULL)
        bind_known_class(klass)
    create_primitives()
    array_class_of(OBJECT.get())
    link_class(CLASS.get())
    link_class(STRING.get())
    THROWABLE.get()
