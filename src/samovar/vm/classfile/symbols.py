"""Interned names and descriptors, in modified UTF-8. Equal texts are one `Symbol`, so `is` compares them.

Symbols are immortal. The table is open-addressed and only grows, so readers take no lock: a reader that misses
looks again under the lock before it inserts.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from samovar.lowlevel import (
    Atomic,
    Inline,
    Length,
    Mutex,
    Ptr,
    Struct,
    build_time,
    bytes_of,
    c_string,
    copy_bytes,
    i32,
    inline,
    new_array,
    reinterpret,
    scratch,
    size_of,
    static,
    text_of,
    u32,
    u64,
)
from samovar.spec.layout import WORD_SIZE
from samovar.vm.linking.arena import Arena

if TYPE_CHECKING:
    from samovar.vm.classfile.descriptors import Signature

INITIAL_CAPACITY = 1 << 12
HASH_SHIFT = 32
IN_LIBRARY = 1  # Marks the place of a known symbol, which is its distance from INIT rather than an address.
MIXER = 0x2545F4914F6CDD1D


class Symbol(Struct):
    text: str  # A zero byte follows it.
    hash: u32
    signature: Signature | None  # A method descriptor's decoded form, once someone has asked for it.

    def __str__(self) -> str:
        return self.text


class Slots(Struct):
    """An entry is a hash over a symbol's place, so that a probe reads only the symbol that it finds."""

    mask: int
    entries: Annotated[Ptr[u64], Length(0)]


class SymbolTable(Struct):
    slots: Atomic[Slots]
    count: int
    lock: Inline[Mutex]
    arena: Inline[Arena]
    shared: Slots | None  # The start-up archive's symbols, which are searched first.


table = static(SymbolTable)
known_symbols: dict[str, Symbol] = {}


@build_time
def known_symbol(text: str) -> Symbol:
    """Declare a symbol at module level. It has a fixed address, so reading it costs nothing."""
    if text not in known_symbols:
        known_symbols[text] = static(Symbol, text=text)
    return known_symbols[text]


INIT = known_symbol("<init>")
CLINIT = known_symbol("<clinit>")
VOID_SIGNATURE = known_symbol("()V")
JAVA_LANG_OBJECT = known_symbol("java/lang/Object")


def start_symbols(shared: Slots | None) -> None:
    """Create the table. This precedes every other use of a symbol."""
    table.shared = shared
    table.count = 0
    table.slots.store_release(_new_slots(INITIAL_CAPACITY))
    for symbol in known_symbols.values():
        _add_known(symbol)


def shareable_symbols() -> Slots:
    """For the archive: a table of all but the known symbols."""
    slots = table.slots.load_relaxed()
    shared = reinterpret(Slots, table.arena.array(u64, slots.mask + 2))
    shared.mask = slots.mask
    for index in range(slots.mask + 1):
        if (entry := slots.entries[index]) != 0 and entry & IN_LIBRARY == 0:
            _place(shared, entry)
    return shared


def intern(text: str) -> Symbol:
    text_hash = hash_text(text)
    symbol = _find(text, text_hash)
    return symbol if symbol is not None else _create(text, text_hash)


def lookup(text: str) -> Symbol | None:
    """The symbol for a text, if it has been interned.

    Every declared class, field and method has its name and descriptor interned, so None means there is no such thing.
    """
    return _find(text, hash_text(text))


def sought(text: str) -> Symbol:
    """For a name that may be nothing's, and so is not worth keeping. A new one lies in scratch memory."""
    symbol = lookup(text)
    return symbol if symbol is not None else scratch(Symbol, text=text_of(c_string(text), len(text)))


def hash_text(text: str) -> int:
    """Hash bytes to 32 bits, a word at a time."""
    start = bytes_of(text)
    length = len(text)
    state = u64(length)
    if length < WORD_SIZE:
        for index in range(length):
            state = state << 8 | start[index]
    else:
        for offset in range(0, length - WORD_SIZE, WORD_SIZE):
            state = _mix(state ^ reinterpret(Ptr[u64], start + offset).load_unaligned())
        state = _mix(state ^ reinterpret(Ptr[u64], start + (length - WORD_SIZE)).load_unaligned())
    return u32(_mix(state))


@inline
def _mix(state: u64) -> u64:
    product = state * MIXER
    return product ^ product >> 32


@inline
def _find(text: str, text_hash: int) -> Symbol | None:
    if (shared := table.shared) is not None and (symbol := _find_in(shared, text, text_hash)) is not None:
        return symbol
    return _find_in(table.slots.load_acquire(), text, text_hash)


@inline
def _find_in(slots: Slots, text: str, text_hash: int) -> Symbol | None:
    index = text_hash & slots.mask
    while (entry := (slots.entries + index).load_acquire()) != 0:
        if entry >> HASH_SHIFT == text_hash and (symbol := _symbol_of(entry)).text == text:
            return symbol
        index = (index + 1) & slots.mask
    return None


@inline
def _symbol_of(entry: u64) -> Symbol:
    base = reinterpret(int, INIT) - IN_LIBRARY if entry & IN_LIBRARY else 0
    return reinterpret(Symbol, base + i32(entry))


def _create(text: str, text_hash: int) -> Symbol:
    with table.lock:
        existing = _find(text, text_hash)
        if existing is not None:
            return existing
        storage = table.arena.allocate(size_of(Symbol) + len(text) + 1)
        copy_bytes(storage + size_of(Symbol), bytes_of(text), len(text))
        symbol = reinterpret(Symbol, storage)
        symbol.text = text_of(storage + size_of(Symbol), len(text))
        symbol.hash = text_hash
        _add(symbol, int(storage))
        return symbol


def _add_known(symbol: Symbol) -> None:
    symbol.hash = hash_text(symbol.text)
    _add(symbol, reinterpret(int, symbol) - reinterpret(int, INIT) + IN_LIBRARY)


def _add(symbol: Symbol, place: int) -> None:
    slots = table.slots.load_relaxed()
    _place(slots, u64(symbol.hash) << HASH_SHIFT | u32(place))
    table.count += 1
    if table.count * 2 > slots.mask:
        # The old slots are never freed: readers may still be in them.
        larger = _new_slots((slots.mask + 1) * 2)
        for index in range(slots.mask + 1):
            if (moved := slots.entries[index]) != 0:
                _place(larger, moved)
        table.slots.store_release(larger)


def _place(slots: Slots, entry: u64) -> None:
    index = int(entry >> HASH_SHIFT) & slots.mask
    while slots.entries[index] != 0:
        index = (index + 1) & slots.mask
    (slots.entries + index).store_release(entry)


def _new_slots(capacity: int) -> Slots:
    slots = reinterpret(Slots, new_array(u64, capacity + 1))
    slots.mask = capacity - 1
    return slots
