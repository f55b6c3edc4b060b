"""Class files in the JDK's run-time image, `lib/modules`.

The JDK's libjimage finds an entry. An entry that is not compressed is then used where it lies in a mapping of the file,
so the JDK's class files are never copied.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    CFunction,
    Inline,
    Mutex,
    Ptr,
    Span,
    Struct,
    c_string,
    i32,
    libc,
    local_array,
    reinterpret,
    size_of,
    static,
    u8,
    u32,
)
from samovar.vm.launch.options import options
from samovar.vm.linking.classes import boot_loader
from samovar.vm.linking.libraries import function_in, not_found, open_library, refuse_to_start

IMAGE_VERSION = "25"

# An entry's location is a list of attributes: a byte that holds a kind and a length, then a big-endian number.
ATTRIBUTE_END = 0
ATTRIBUTE_OFFSET = 5
ATTRIBUTE_COMPRESSED_SIZE = 6
LENGTH_BITS = 3

Open = CFunction[[Address, Ptr[i32]], Address]
Find = CFunction[[Address, Address, Address, Address, Ptr[int]], int]
Read = CFunction[[Address, int, Address, int], int]


class Header(Struct):
    """It is followed by two tables of `table_length` numbers, the locations, the strings, and the entries."""

    magic: u32
    version: u32
    flags: u32
    entry_count: u32
    table_length: u32
    locations_size: u32
    strings_size: u32


class Image(Struct):
    lock: Inline[Mutex]
    handle: Address  # Null until a class is wanted that the archive lacks.
    find: Find
    read: Read
    locations: Address
    entries: Address


image = static(Image)


def open_image() -> None:
    path = f"{options.library_folder}/modules"
    library = open_library("jimage")
    image.find = reinterpret(Find, function_in(library, "JIMAGE_FindResource"))
    image.read = reinterpret(Read, function_in(library, "JIMAGE_GetResource"))
    image.handle = reinterpret(Open, function_in(library, "JIMAGE_Open"))(c_string(path), local_array(i32, 1))
    descriptor = libc.open(path, libc.O_RDONLY | libc.O_CLOEXEC)
    size = libc.lseek(descriptor, 0, libc.SEEK_END)
    start = libc.mmap(Address.null(), size, libc.PROT_READ, libc.MAP_PRIVATE, descriptor, 0)
    libc.close(descriptor)
    if not image.handle or int(start) == libc.MAP_FAILED:
        refuse_to_start(f"Cannot read the run-time image {path}")
    header = reinterpret(Header, start)
    image.locations = start + size_of(Header) + 2 * size_of(u32) * header.table_length
    image.entries = image.locations + header.locations_size + header.strings_size


def read_from_image(module: str, path: str) -> Span[u8]:
    """The bytes, which last for good, or `not_found()`."""
    with image.lock:
        if not image.handle:
            open_image()
    size = local_array(int, 1)
    location = image.find(image.handle, c_string(module), c_string(IMAGE_VERSION), c_string(path), size)
    if location == 0:
        return not_found()
    if attribute_of(location, ATTRIBUTE_COMPRESSED_SIZE) == 0:
        return Span[u8](image.entries + attribute_of(location, ATTRIBUTE_OFFSET), size[0])
    content = boot_loader.arena.allocate(size[0])
    image.read(image.handle, location, content, size[0])
    return Span[u8](content, size[0])


def attribute_of(location: int, wanted: int) -> int:
    position = image.locations + location
    while (kind := position[0] >> LENGTH_BITS) != ATTRIBUTE_END:
        length = position[0] % (1 << LENGTH_BITS) + 1
        if kind == wanted:
            value = 0
            for index in range(1, length + 1):
                value = value << 8 | position[index]
            return value
        position += 1 + length
    return 0
