"""Loading native libraries, and finding a native method's function in them by its JNI name."""

from __future__ import annotations

from samovar.lowlevel import Address, build_time, libc, panic, reinterpret, text_at, variable
from samovar.vm.agents.prefixes import wrapper_of
from samovar.vm.classfile.members import Method
from samovar.vm.exceptions import java_error
from samovar.vm.heap.strings import new_string, string_char, string_length
from samovar.vm.interpreter.calls import call
from samovar.vm.launch.options import options
from samovar.vm.linking.common import CLASS_LOADER
from samovar.vm.linking.loaders import loader_object
from samovar.vm.linking.messages import method_text
from samovar.vm.linking.polymorphic import is_polymorphic_declaration
from samovar.vm.natives.entry import jvm_entry, jvm_leaf
from samovar.vm.natives.handles import in_native
from samovar.vm.threads.thread import current_thread

FIND_NATIVE = CLASS_LOADER.method(
    "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J"
)

java_library = variable(Address)


def open_jdk_library(name: str) -> Address:
    library = libc.dlopen(f"{options.library_folder}/{name}", libc.RTLD_LAZY)
    if not library:
        panic(f"cannot load {name}: {text_at(libc.dlerror())}")
    return library


def load_java_library() -> Address:
    if not java_library.value:
        java_library.value = open_jdk_library("libjava.so")
    return java_library.value


@jvm_leaf("JVM_LoadZipLibrary")
def load_zip_library() -> Address:
    return open_jdk_library("libzip.so")


@jvm_entry("JVM_LoadLibrary", env=False)
def load_library(path: str, must_succeed: bool) -> Address:
    with in_native(current_thread()):
        library = libc.dlopen(path, libc.RTLD_LAZY)
    if not library and must_succeed:
        raise java_error("java/lang/UnsatisfiedLinkError", f"{path}: {text_at(libc.dlerror())}")
    return library


@jvm_leaf("JVM_UnloadLibrary")
def unload_library(library: Address) -> None:
    libc.dlclose(library)


@jvm_leaf("JVM_FindLibraryEntry")
def find_library_entry(library: Address, name: str) -> Address:
    return libc.dlsym(library, name)


def mangled(name: str) -> str:
    """A name as the JNI specification escapes it, or "!", which no symbol holds, where that would be ambiguous."""
    text = ""
    starts_word = True
    string = new_string(name)
    for index in range(string_length(string)):
        char = string_char(string, index)
        if starts_word and ord("0") <= char <= ord("3"):
            return "!"
        starts_word = char == ord("/")
        text = text + escaped(char)
    return text


def escaped(char: int) -> str:
    if char < len(ASCII_ESCAPES):
        return ASCII_ESCAPES[char]
    digits = f"{0x10000 + char:x}"
    return "_0" + digits[1:]


@build_time
def ascii_escape(char: str) -> str:
    special = {"/": "_", "_": "_1", ";": "_2", "[": "_3"}
    return char if char.isalnum() else special.get(char, f"_0{ord(char):04x}")


ASCII_ESCAPES = tuple(ascii_escape(chr(code)) for code in range(128))


def find_symbol(method: Method, symbol: str) -> Address:
    """The class library knows each loader's libraries, except libjava, which is needed before it can run."""
    holder = method.holder
    if holder.loader.is_boot and (function := find_in_java_library(symbol)):
        return function
    entry_name = new_string(symbol)
    java_name = new_string(method.name.text)
    find_native = FIND_NATIVE.get()
    return reinterpret(Address, call(find_native, loader_object(holder.loader), holder.mirror, entry_name, java_name))


def find_in_java_library(symbol: str) -> Address:
    """The dynamic linker's lock may be held by a library's constructor that is waiting for the VM."""
    with in_native(current_thread()):
        return libc.dlsym(load_java_library(), symbol)


def find_by_name(method: Method, name: str) -> Address:
    short_name = f"Java_{mangled(method.holder.name.text)}_{mangled(name)}"
    descriptor = method.descriptor.text
    return find_symbol(method, short_name) or find_symbol(
        method, f"{short_name}__{mangled(descriptor[1 : descriptor.rfind(')')])}"
    )


def find_native_function(method: Method) -> Address:
    if is_polymorphic_declaration(method):
        name = f"{method.holder.name.text.rpartition('/')[2]}::{method.name}"
        raise java_error("java/lang/UnsupportedOperationException", f"cannot reflectively invoke {name}")
    function = find_by_name(method, method.name.text)
    if not function and (wrapper := wrapper_of(method)) is not None:
        function = find_by_name(method, wrapper.name.text)
    if not function:
        raise java_error("java/lang/UnsatisfiedLinkError", f"'{method_text(method)}'")
    return function
