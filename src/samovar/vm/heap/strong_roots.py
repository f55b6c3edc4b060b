"""The references into the heap that the rest of the VM holds outside any `RootSet`."""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Ptr, Ref, Span, Struct, address_of, reinterpret, static
from samovar.vm.code.cache import code_roots
from samovar.vm.heap.references import pending
from samovar.vm.heap.regions import state_of
from samovar.vm.interpreter.walk import stack_roots
from samovar.vm.threads.safepoints import all_threads, thread_roots


class Gathered(Struct):
    slots: Inline[List[Ptr[Ref]]]


_gathered = static(Gathered)


def gather_roots(lowest_state: int) -> Span[Ptr[Ref]]:
    """The slots that point into regions of this state or a later one. A slot may come twice.

    They are all found before any object moves, so those who walk the stacks may read the heap.
    """
    _gathered.slots.clear()
    _gather(address_of(pending.head), lowest_state)
    for thread in all_threads():
        for slot in thread_roots(thread):
            _gather(slot, lowest_state)
        for slot in stack_roots(thread):
            _gather(slot, lowest_state)
        for index in range(len(thread.mutator.critical)):
            _gather(reinterpret(Ptr[Ref], thread.mutator.critical.elements + index), lowest_state)
    for slot in code_roots():
        _gather(slot, lowest_state)
    return _gathered.slots.span


def _gather(slot: Ptr[Ref], lowest_state: int) -> None:
    if state_of(slot[0]) >= lowest_state:
        _gathered.slots.append(slot)
