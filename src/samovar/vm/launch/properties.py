"""The system properties that the VM hands to the class library: its own, and those of the command line."""

from __future__ import annotations

from samovar.lowlevel import List, Struct, build_time, keep, libc, new, static, target, text_at
from samovar.spec.versions import ANNOTATIONS_JAR, JAVA_RELEASE, VERSION
from samovar.vm.launch.options import options

VM_NAME = "samovar"
SYSTEM_LIBRARY_PATH = "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib"


class Property(Struct):
    name: str
    value: str


properties = static(List[Property])


@build_time
def debian_library_path() -> str:
    """Debian's own VM searches the folders where its packages put their JNI libraries."""
    system = f"{target().triple.partition('-')[0]}-linux-gnu"
    return f"/usr/java/packages/lib:/usr/lib/{system}/jni:/lib/{system}:/usr/lib/{system}:/usr/lib/jni:/lib:/usr/lib"


def find_property(name: str) -> Property | None:
    for candidate in properties:
        if candidate.name == name:
            return candidate
    return None


def property_value(name: str) -> str:
    """Empty if it is not set."""
    found = find_property(name)
    return found.value if found is not None else ""


def set_property(name: str, value: str) -> None:
    found = find_property(name)
    if found is None:
        properties.append(new(Property, name=keep(name), value=keep(value)))
    else:
        found.value = keep(value)


def add_numbered_property(prefix: str, value: str) -> None:
    """Set the first free one of `prefix.0`, `prefix.1` and so on, which is how a repeated option reaches the JDK."""
    taken = 0
    for candidate in properties:
        if candidate.name.startswith(prefix) and candidate.name.startswith(".", len(prefix)):
            taken += 1
    set_property(f"{prefix}.{taken}", value)


def set_default_properties() -> None:
    """Those that an option may replace."""
    set_property("java.class.path", text_at(libc.getenv("CLASSPATH")))


def set_fixed_properties() -> None:
    """Those that depend on the JDK, and those that describe the VM whatever the options say."""
    set_property("java.home", options.java_home)
    if find_property("java.library.path") is None:
        searched_first = text_at(libc.getenv("LD_LIBRARY_PATH"))
        system_path = debian_library_path() if options.is_debian_jdk else SYSTEM_LIBRARY_PATH
        set_property("java.library.path", f"{searched_first}:{system_path}".removeprefix(":"))
    extra_libraries = property_value("sun.boot.library.path")
    set_property("sun.boot.library.path", f"{options.library_folder}:{extra_libraries}".removesuffix(":"))
    set_property("java.vm.specification.name", "Java Virtual Machine Specification")
    set_property("java.vm.specification.vendor", "Oracle Corporation")
    set_property("java.vm.specification.version", f"{JAVA_RELEASE}")
    set_property("java.vm.name", VM_NAME)
    set_property("java.vm.vendor", VM_NAME)
    set_property("java.vm.version", VERSION)
    set_property("jdk.debug", "release")
    if options.interpret_only:
        set_property("java.vm.info", "interpreted mode")
    else:
        set_property("java.vm.info", "compiled mode" if options.compile_everything else "mixed mode")
        set_property("sun.management.compiler", f"{VM_NAME} compiler")
    if options.boot_class_path:
        set_property("jdk.boot.class.path.append", options.boot_class_path)
    offer_annotations()


def offer_annotations() -> None:
    """Put the annotations of value classes on javac's default class path, which the source launcher uses too."""
    command = property_value("sun.java.command")
    if command.startswith("jdk.compiler/com.sun.tools.javac."):
        is_launcher = command.startswith("jdk.compiler/com.sun.tools.javac.launcher.")
        path = property_value("java.class.path" if is_launcher else "env.class.path")
        set_property("env.class.path", f"{path if len(path) else '.'}:{options.java_home}/{ANNOTATIONS_JAR}")
