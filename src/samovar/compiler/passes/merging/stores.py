"""Neighbouring stores of constants, or of adjacent pieces of one value, become one wide store.

A *run* is stores to one origin with nothing between them that could see or overwrite them, so each may wait for the
last. The wide store takes the place of the last store that it covers.
"""

from collections.abc import Hashable
from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, Block, Graph, Node
from samovar.compiler.parser.arithmetic import WIDTHS
from samovar.compiler.passes.merging.places import ANY_MEMORY, STORES, is_mergeable, memory_of, place_of, size_of
from samovar.compiler.passes.merging.words import Writer, cut_into_words, order_of
from samovar.spec.layout import KIND_SHIFTS

RIGHT_SHIFTS = (op.SHIFT_RIGHT, op.SHIFT_RIGHT_UNSIGNED)


class Run(NamedTuple):
    stores: dict[int, Node]  # By position.
    memories: set[int]


class Word(NamedTuple):
    """What a group of stores writes: bits of `source` from `shift` up, or constants if there is no source."""

    source: Node | None
    shift: int = 0
    big_endian: bool = False


def merge_stores(graph: Graph, block: Block) -> bool:
    """Give whether anything changed."""
    edits: dict[Node, list[Node]] = {}
    for stores in _find_runs(block):
        order = list(stores.values())
        for group, word in cut_into_words(stores, _describe):
            if word is not None:
                edits |= {store: [] for store in group}
                edits[max(group, key=order.index)] = _store_word(graph, group, word)
    if edits:
        block.nodes = [new for node in block.nodes for new in edits.get(node, (node,))]
    return bool(edits)


def _find_runs(block: Block) -> list[dict[int, Node]]:
    runs = []
    open_runs: dict[Hashable, Run] = {}
    for node in block.nodes:
        memory = memory_of(node)
        if memory is None:
            continue
        origin, position = place_of(node) if node.operation in STORES and is_mergeable(node) else (None, 0)
        for other, run in list(open_runs.items()):
            may_alias = memory == ANY_MEMORY or not run.memories.isdisjoint((memory, ANY_MEMORY))
            if position in run.stores if other == origin else may_alias:
                del open_runs[other]
        if origin is not None:
            run = open_runs.setdefault(origin, Run({}, set()))
            run.stores[position] = node
            run.memories.add(memory)
            if len(run.stores) == 2:
                runs.append(run.stores)
    return runs


def _describe(group: list[Node]) -> Word | None:
    values = [store.inputs[-1] for store in group]
    if all(value.operation is op.CONSTANT for value in values):
        return Word(None)
    bits = 8 * size_of(group[0])
    pieces = [_sources(value, bits) for value in values]
    for source in reversed(pieces[0]):
        if all(source in piece for piece in pieces):
            shifts = [piece[source] for piece in pieces]
            if (big_endian := order_of(shifts, bits)) is not None:
                return Word(source, min(shifts), big_endian)
    return None


def _sources(value: Node, bits: int) -> dict[Node, int]:
    """Every value in which the low bits of this one lie unchanged, with the shift at which they lie."""
    sources = {}
    shift = 0
    while value.kind in (INT, LONG) and shift + bits <= WIDTHS[value.kind]:
        sources[value] = shift
        operation, wanted = value.operation, ((1 << bits) - 1) << shift
        constant = value.inputs[-1].data if value.inputs and value.inputs[-1].operation is op.CONSTANT else None
        if operation in RIGHT_SHIFTS and constant is not None:
            shift += constant % WIDTHS[value.kind]
        elif not (
            operation is op.CONVERT
            or (operation is op.NARROW and shift + bits <= 8 << KIND_SHIFTS[value.data])
            or (operation is op.AND and constant is not None and constant & wanted == wanted)
        ):
            break
        value = value.inputs[0]
    return sources


def _store_word(graph: Graph, group: list[Node], word: Word) -> list[Node]:
    out = Writer(graph)
    bits = 8 * size_of(group[0])
    kind = LONG if bits * len(group) == WIDTHS[LONG] else INT
    if word.source is None:
        low_first = group[::-1] if graph.settings.platform.is_big_endian else group
        pieces = [store.inputs[-1].data % (1 << bits) for store in low_first]
        value = out.constant(kind, sum(piece << bits * index for index, piece in enumerate(pieces)))
    else:
        value = out.convert(out.shift(op.SHIFT_RIGHT_UNSIGNED, word.source, word.shift), kind)
        value = out.reordered(value, group, word.big_endian)
    out.access(group[0], 0, len(group), value)
    return out.nodes
