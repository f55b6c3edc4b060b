"""Class files in the folders and jars of -Xbootclasspath/a and --patch-module. The JDK's libzip reads the jars."""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    CFunction,
    Dict,
    Inline,
    Mutex,
    Ptr,
    Span,
    Struct,
    bytes_of,
    c_string,
    i32,
    keep,
    local_array,
    reinterpret,
    scratch_array,
    static,
    u8,
)
from samovar.vm.launch.files import read_file
from samovar.vm.launch.options import options
from samovar.vm.linking.libraries import function_in, not_found, open_library

Open = CFunction[[Address, Ptr[Address]], Address]
Find = CFunction[[Address, Address, Ptr[i32], Ptr[i32]], Address]
Read = CFunction[[Address, Address, Address, Address], u8]


class Jars(Struct):
    lock: Inline[Mutex]
    library: Address
    by_path: Inline[Dict[str, Address]]  # Null for what is not a jar.


jars = static(Jars)


def boot_class_path() -> str:
    with jars.lock:
        return options.boot_class_path


def extend_boot_class_path(entry: str) -> None:
    """An agent may do this at any time."""
    with jars.lock:
        options.boot_class_path = keep(f"{options.boot_class_path}:{entry}".removeprefix(":"))


def read_from_path(entries: str, path: str) -> tuple[Span[u8], str]:
    """Search a list of entries that lasts for good. Returns the bytes in scratch, and the entry that held them."""
    for entry in entries.split(":"):
        if len(entry) > 0:
            loose = read_file(f"{entry}/{path}")
            content = read_from_jar(entry, path) if loose is None else Span[u8](bytes_of(loose), len(loose))
            if content.start:
                return content, entry
    return not_found(), ""


def open_jar(path: str) -> Address:
    with jars.lock:
        if not jars.library:
            jars.library = open_library("zip")
        if path not in jars.by_path:
            opener = reinterpret(Open, function_in(jars.library, "ZIP_Open"))
            jars.by_path[path] = opener(c_string(path), local_array(Address, 1))
        return jars.by_path[path]


def read_from_jar(jar_path: str, path: str) -> Span[u8]:
    jar = open_jar(jar_path)
    if not jar:
        return not_found()
    size, name_length = local_array(i32, 1), local_array(i32, 1)
    entry = reinterpret(Find, function_in(jars.library, "ZIP_FindEntry"))(jar, c_string(path), size, name_length)
    if not entry or size[0] < 0:
        return not_found()
    content = scratch_array(u8, size[0] + 1)
    read = reinterpret(Read, function_in(jars.library, "ZIP_ReadEntry"))
    if read(jar, entry, content, scratch_array(u8, name_length[0] + 1)) == 0:
        return not_found()
    return Span[u8](content, size[0])
