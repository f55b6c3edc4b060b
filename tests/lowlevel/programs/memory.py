from __future__ import annotations

from typing import Annotated, NamedTuple

from samovar.lowlevel import (
    Address,
    Atomic,
    Condition,
    Dict,
    Inline,
    Length,
    List,
    Mutex,
    Ptr,
    Span,
    Struct,
    Vector,
    address_of,
    c_callable,
    free,
    i8,
    i16,
    i32,
    libc,
    load_vector,
    local,
    local_array,
    new,
    offset_of,
    reinterpret,
    scratch_array,
    scratch_mark,
    scratch_scope,
    size_of,
    splat,
    static,
    static_array,
    target,
    thread_local,
    u8,
    u16,
    u32,
    vector,
)
from tests.lowlevel.programs.numbers import opaque


class Point(NamedTuple):
    x: i16
    y: int = 4

    def total(self) -> int:
        return self.x + self.y


class Node(Struct):
    flag: bool
    count: i32
    next: Node | None
    corner: Point
    recent: Annotated[Ptr[u16], Length(3)]

    @property
    def depth(self) -> int:
        return 1 + (self.next.depth if self.next else 0)


class Named(Node):
    name: str


class Shared(Struct):
    lock: Inline[Mutex]
    changed: Inline[Condition]
    plain: int
    atomic: Atomic[i32]
    finished: int


last = static(Node, count=-3, recent=(1, 2, 3), corner=Point(-1))
first = static(Named, name="first", next=last, flag=True)
primes = static_array(u16, [2, 3, 5])
own = thread_local(int)


def check_layout() -> None:
    assert (offset_of(Node, "count"), offset_of(Node, "corner"), size_of(Node), size_of(Named)) == (4, 16, 40, 56)
    assert first.flag and first.name == "first" and first.depth == 2 and first.next is last
    assert last.count == -3 and last.recent[2] == 3 and last.corner.total() == 3 and primes[opaque(2)] == 5


def check_structs() -> None:
    node = new(Named, next=first, corner=Point(opaque(0x18000), y=1))
    address_of(node.count)[0] = opaque(1 << 32 | 9)
    assert node.depth == 3 and node.corner == (-0x8000, 1) and node.count == 9 and not node.flag
    free(node)


def check_byte_order() -> None:
    content = local_array(u8, 8)
    for index in range(8):
        content[index] = index
    word = reinterpret(Ptr[u32], content + 1)
    assert word.load_big_endian() == 0x01020304 and word.load_little_endian() == 0x04030201
    assert word.load_unaligned() == (0x01020304 if target().is_big_endian else 0x04030201)


def check_vectors() -> None:
    narrow, wide = local_array(u8, 16), local_array(u16, 16)
    for index in range(16):
        narrow[index] = index * 16
    loaded = load_vector(narrow, 16)
    assert loaded.equal_lanes(16) == 0b10 and loaded.greater_lanes(0xD0) == 0xC000
    assert loaded.convert(i8).less_lanes(0) == 0xFF00 and loaded.unequal_lanes(loaded) == 0
    total = splat(u16, 16, 1)
    for _ in range(opaque(2)):
        total += loaded.convert(u16) << 1
    total.store(wide)
    assert wide[15] == 961 and total.sum() == 16 + 4 * 1920


Words = Annotated[Vector[u32], Length(4)]


def rotated(words: Words) -> Words:
    return words.shuffle(0, (1, 2, 3, 4))


def check_declared_vectors() -> None:
    place = reinterpret(Ptr[Words], local_array(u8, 17) + 1)
    place.store_unaligned(rotated(vector(u32, 1, 2, opaque(-1), 4)))
    assert place.load_unaligned().lane(1) == 0xFFFFFFFF and place.load_unaligned().lane(3) == 0
    assert reinterpret(Annotated[Vector[u8], Length(16)], place.load_unaligned()).equal_lanes(0xFF) == 0xF0


def check_lanes_regroup_in_little_endian_order() -> None:
    words = vector(u32, opaque(0x04030201), 0, 0, 0x0A)
    halves = reinterpret(Annotated[Vector[u16], Length(8)], words)
    assert (halves.lane(0), halves.lane(1), halves.lane(6)) == (0x0201, 0x0403, 0x0A)
    assert reinterpret(u32, vector(u8, 1, 2, 3, opaque(4))) == 0x04030201


def check_spans() -> None:
    span = Span(primes, 3)
    assert len(span[1:]) == 2 and span[-1] == 5 and span[:-1][-1] == 3 and not span[5:] and 3 in span
    assert sum(a * b for a, b in zip(span[1:], span, strict=False)) == 21
    assert (primes + 2) - primes == 2


def check_list() -> None:
    with local(List[int]) as squares, local(List[Inline[Node]]) as nodes:
        for number in range(100):
            squares.append(number * number)
            nodes.append_zeroed().count = number
        squares.remove(4)
        squares.insert(0, -1)
        assert (len(squares), squares[0], squares[3], squares[-1], squares.pop()) == (100, -1, 9, 9801, 9801)
        assert 4 not in squares and sum(node.count for node in nodes) == 4950


def check_dict() -> None:
    with local(Dict[int, int]) as table, local(Dict[str, Node]) as nodes:
        for key in range(3000):
            table[key * 64] = key
        for key in range(0, 3000, 3):
            assert table.pop(key * 64) == key
        assert len(table) == 2000 and sum(table.values()) == 3000000
        assert all(table.get(key * 64) == (key if key % 3 else None) for key in range(3000))
        nodes["last"] = last
        assert nodes.get(f"la{'st'[opaque(0) :]}") is last and nodes.get("first") is None


def check_scratch() -> None:
    kept = scratch_array(int, 1)
    kept[0] = 7
    mark = scratch_mark()
    for _ in range(2):
        with scratch_scope():
            for size in range(0, 100_000, 9_000):
                block = scratch_array(u8, size + 1)
                assert block[size] == 0
                block[size] = 1
    assert scratch_mark() == mark and kept[0] == 7


@c_callable
def work(argument: Address) -> Address:
    shared = reinterpret(Shared, argument)
    for _ in range(20_000):
        own.value += 1
        shared.atomic.fetch_add(1)
        with shared.lock:
            shared.plain += 1
    with shared.lock:
        shared.finished += own.value
        shared.changed.notify_all()
    return argument


def check_threads() -> None:
    shared, threads = local(Shared), local_array(int, 3)
    for index in range(3):
        assert libc.pthread_create(threads + index, None, work, reinterpret(Address, shared)) == 0
    with shared.lock:
        while shared.finished < 60_000:
            shared.changed.wait(shared.lock)
        assert not shared.changed.wait_nanos(shared.lock, 1000)
    for index in range(3):
        libc.pthread_join(threads[index], Ptr[Address].null())
    assert shared.plain == shared.finished == shared.atomic.compare_exchange(60_000, -1) == 60_000
    assert own.value == 0 and shared.atomic.load_acquire() == -1
