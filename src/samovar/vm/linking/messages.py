"""How linkage errors name classes, methods, modules and loaders. The wording is HotSpot's; the texts are in scratch."""

from __future__ import annotations

from samovar.vm.classfile.descriptors import result_of, source_parameters, source_type
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.heap.strings import string_text
from samovar.vm.linking.classes import Class, Loader, Module, class_of
from samovar.vm.linking.common import CLASS_LOADER
from samovar.vm.linking.loaders import loader_object, loader_of

NAME_AND_ID = CLASS_LOADER.field("nameAndId", "Ljava/lang/String;")
PARENT = CLASS_LOADER.field("parent", "Ljava/lang/ClassLoader;")


def dotted(name: Symbol) -> str:
    return name.text.replace("/", ".")


def type_text(klass: Class) -> str:
    """As source code spells it: `int[]`."""
    component = klass.component
    return f"{klass}" if component is None else f"{type_text(component)}[]"


def category_text(klass: Class) -> str:
    return "interface" if klass.is_interface else "abstract class" if klass.is_abstract else "class"


def signature_text(prefix: str, name: Symbol, descriptor: Symbol) -> str:
    return f"{source_type(result_of(descriptor))} {prefix}{name}({source_parameters(descriptor.text)})"


def method_text(method: Method) -> str:
    """`void a.B.f(int)`."""
    return signature_text(f"{method.holder}.", method.name, method.descriptor)


def loader_text(loader: Loader) -> str:
    if loader.is_boot:
        return "'bootstrap'"
    java_loader = loader_object(loader)
    name = NAME_AND_ID.get(java_loader)
    return string_text(name) if name else f"{class_of(java_loader)}"


def module_name(module: Module) -> str:
    name = module.name
    return "unnamed module" if name is None else name.text


def shows_version(module: Module) -> bool:
    """The versions of the JDK's own modules would be noise."""
    location = module.location
    if location is None or not (module.loader.is_boot or module.loader.is_builtin):
        return True
    return not (location.text.startswith("jrt:/java.") or location.text.startswith("jrt:/jdk."))


def home_text(klass: Class, with_parent: bool) -> str:
    """`module java.base of loader 'bootstrap'`."""
    module, loader = klass.module, klass.loader
    text = "unnamed module" if module.name is None else f"module {module_name(module)}"
    if (version := module.version) is not None and shows_version(module):
        text = f"{text}@{version}"
    text = f"{text} of loader {loader_text(loader)}"
    if with_parent and not loader.is_boot and not loader.is_builtin:
        text = f"{text}, parent loader {loader_text(loader_of(PARENT.get(loader_object(loader))))}"
    return text


def origin_text(klass: Class, with_parent: bool = False) -> str:
    return f"{klass} is in {home_text(klass, with_parent)}"


def origins_text(first: Class, second: Class) -> str:
    if first.module is second.module:
        return f"{first} and {second} are in {home_text(second, False)}"
    return f"{origin_text(first)}; {origin_text(second)}"


def lineages_text(first: Class, second: Class) -> str:
    """Where two classes come from, for the violation of a loader constraint."""
    return f"({origin_text(first, True)}; {origin_text(second, True)})"


def class_cast_message(actual: Class, wanted: Class) -> str:
    return f"class {actual} cannot be cast to class {wanted} ({origins_text(actual, wanted)})"
