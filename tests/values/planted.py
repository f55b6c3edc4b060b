"""The compiler, with one of the two bugs that HotSpot once had in its flat stores: `planted.py BUG LIBRARY_FOLDER`."""

import sys

from samovar.compiler.backend import flat
from samovar.compiler.backend.emitter import Emitter
from samovar.compiler.graph import operations as op
from samovar.compiler.server import main
from samovar.lowlevel import offset_of
from samovar.vm.heap.mutator import Mutator

bug, *arguments = sys.argv[1:]
snippet, packed = Emitter.snippet, flat.packed


def packed_and_clobbered(out, layout, contents):
    """The payload does not survive the pre-barrier's slow call, which is made while the collector marks."""
    word = packed(out, layout, contents)
    if layout.size != 8:
        return word
    flag = out.emit(f"getelementptr i8, ptr {out.snippet('mutator_of')}, i64 {offset_of(Mutator, 'marking')}")
    is_marking = out.emit(f"icmp ne i8 {out.emit(f'load i8, ptr {flag}')}, 0")
    return out.emit(f"select i1 {is_marking}, i64 0, i64 {word}")


def snippet_with_narrow_address(out, name, *operands):
    """The post-barrier is given a reference's bits in place of the address that they stand for."""
    if name == "after_element_store":
        narrow = out.emit(f"lshr i64 {out.emit(f'ptrtoint ptr {operands[0]} to i64')}, 3")
        elsewhere = out.emit(f"or i64 {narrow}, {4 << 30}")
        return snippet(out, name, out.emit(f"inttoptr i64 {elsewhere} to ptr"))
    return snippet(out, name, *operands)


def store_with_narrow_address(out, node):
    Emitter.snippet = snippet_with_narrow_address
    flat.store_flat(out, node)
    Emitter.snippet = snippet


if bug == "clobbered-payload":
    flat.packed = packed_and_clobbered
elif bug == "narrow-address":
    from samovar.compiler.backend.function import LOWERINGS

    LOWERINGS[op.STORE_FLAT] = store_with_narrow_address
main(arguments)
