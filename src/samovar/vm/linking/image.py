"""Class files in the JDK's run-time image, `lib/modules`.

The image's index is a perfect hash table, which is searched in place. The JDK's libjimage, which takes a millisecond to
load, is needed only for a compressed entry, or when the class library reads the image itself.
"""

from __future__ import annotations

from enum import IntEnum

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
    local,
    local_array,
    reinterpret,
    scratch_array,
    size_of,
    static,
    text_at,
    u8,
    u32,
)
from samovar.vm.launch.options import options
from samovar.vm.launch.refusals import fail_initialization
from samovar.vm.linking.arena import Arena
from samovar.vm.linking.libraries import function_in, not_found, open_library

MAGIC = 0xCAFEDADA
VERSION = 1 << 16
HASH_MULTIPLIER = 0x01000193
HASH_MASK = 0x7FFF_FFFF
LENGTH_BITS = 3

Open = CFunction[[Address, Ptr[i32]], Address]
Read = CFunction[[Address, int, Address, int], int]


class Attribute(IntEnum):
    """An entry's location is a list of these: a byte that holds a kind and a length, then a big-endian number."""

    END = 0
    MODULE = 1
    PARENT = 2
    BASE = 3
    EXTENSION = 4
    OFFSET = 5
    COMPRESSED_SIZE = 6
    SIZE = 7


class Header(Struct):
    """The index's four tables follow, and then the entries."""

    magic: u32
    version: u32
    flags: u32
    entry_count: u32
    table_length: u32
    locations_size: u32
    strings_size: u32


class Image(Struct):
    lock: Inline[Mutex]
    descriptor: int
    redirects: Span[i32]  # For each hash, a negated position, or the seed of a second hash that gives the position.
    offsets: Ptr[u32]  # Of each position's location.
    locations: Address  # Null until a class is wanted that the start-up archive lacks.
    strings: Address
    index_size: int
    library: Address
    handle: Address  # libjimage's.


image = static(Image)


def image_path() -> str:
    return f"{options.library_folder}/modules"


def map_index() -> None:
    header = local(Header)
    image.descriptor = libc.open(image_path(), libc.O_RDONLY | libc.O_CLOEXEC)
    libc.pread(image.descriptor, reinterpret(Address, header), size_of(Header), 0)
    tables_size = 2 * size_of(u32) * header.table_length
    image.index_size = size_of(Header) + tables_size + header.locations_size + header.strings_size
    start = libc.mmap(Address.null(), image.index_size, libc.PROT_READ, libc.MAP_PRIVATE, image.descriptor, 0)
    is_whole = libc.lseek(image.descriptor, 0, libc.SEEK_END) >= image.index_size and int(start) != libc.MAP_FAILED
    if header.magic != MAGIC or header.version != VERSION or not is_whole:
        fail_initialization(f"Cannot read the run-time image {image_path()}")
    image.redirects = Span[i32](reinterpret(Ptr[i32], start + size_of(Header)), header.table_length)
    image.offsets = reinterpret(Ptr[u32], image.redirects.start + header.table_length)
    image.locations = start + size_of(Header) + tables_size
    image.strings = image.locations + header.locations_size


def open_through_library() -> None:
    with image.lock:
        if not image.handle:
            image.library = open_library("jimage")
            opener = reinterpret(Open, function_in(image.library, "JIMAGE_Open"))
            image.handle = opener(c_string(image_path()), local_array(i32, 1))
    if not image.handle:
        fail_initialization(f"Cannot read the run-time image {image_path()}")


def read_from_image(module: str, class_name: str, arena: Arena | None) -> Span[u8]:
    """The bytes, in the arena or else in scratch, or `not_found()`."""
    with image.lock:
        if not image.locations:
            map_index()
    location = find_location(f"/{module}/{class_name}.class")
    if location == 0:
        return not_found()
    size = attribute_of(location, Attribute.SIZE)
    content = scratch_array(u8, size) if arena is None else arena.allocate(size)
    if attribute_of(location, Attribute.COMPRESSED_SIZE) != 0:
        open_through_library()
        reinterpret(Read, function_in(image.library, "JIMAGE_GetResource"))(image.handle, location, content, size)
    elif (
        libc.pread(image.descriptor, content, size, image.index_size + attribute_of(location, Attribute.OFFSET)) != size
    ):
        fail_initialization(f"Cannot read {class_name} from the run-time image {image_path()}")
    return Span[u8](content, size)


def table_position(name: str, seed: int) -> int:
    for letter in name:
        seed = seed * HASH_MULTIPLIER ^ ord(letter)
    return (seed & HASH_MASK) % len(image.redirects)


def find_location(name: str) -> int:
    """Zero if there is none."""
    redirect = image.redirects[table_position(name, HASH_MULTIPLIER)]
    if redirect == 0:
        return 0
    location = image.offsets[-1 - redirect if redirect < 0 else table_position(name, redirect)]
    module, parent = string_of(location, Attribute.MODULE), string_of(location, Attribute.PARENT)
    found = f"/{module}/{parent}/{string_of(location, Attribute.BASE)}.{string_of(location, Attribute.EXTENSION)}"
    return location if found == name else 0


def string_of(location: int, attribute: Attribute) -> str:
    return text_at(image.strings + attribute_of(location, attribute))


def attribute_of(location: int, wanted: Attribute) -> int:
    position = image.locations + location
    while (kind := position[0] >> LENGTH_BITS) != Attribute.END:
        length = position[0] % (1 << LENGTH_BITS) + 1
        if kind == wanted:
            value = 0
            for index in range(1, length + 1):
                value = value << 8 | position[index]
            return value
        position += 1 + length
    return 0
