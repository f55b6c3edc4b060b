"""Which words of an interpreted frame hold references. A map is worked out when a collection first needs it.

A local holds a reference where every path has last stored one in it. So an object stays alive while a variable in
scope names it, even past its last use, as programs that watch weak references expect.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import (
    Inline,
    List,
    Ptr,
    Ref,
    Span,
    Struct,
    copy_bytes,
    new_array,
    reinterpret,
    scratch,
    scratch_array,
    size_of,
    u8,
    u16,
)
from samovar.spec.layout import HEAP_FLOOR, KIND_SLOTS, REFERENCE_SHIFT, Kind
from samovar.vm.classfile.bytecode import falls_through, is_invoke, jump_targets, next_bci, operation_at, store_at
from samovar.vm.classfile.members import Method
from samovar.vm.interpreter.bytecodes import Translator, translate_bytecode
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.instructions import ENTRY_BCI, NO_WORD, ReferenceMap
from samovar.vm.interpreter.translator import translated_up_to
from samovar.vm.values import ref_in

LOWEST_REFERENCE = HEAP_FLOOR >> REFERENCE_SHIFT


def reference_slots(frame: Frame) -> Iterator[Ptr[Ref]]:
    for word in _reference_words(frame):
        slot = ref_in(frame.words + word)
        if slot[0].bits >= LOWEST_REFERENCE:
            yield slot


def _reference_words(frame: Frame) -> Iterator[int]:
    if frame.pc.bci == ENTRY_BCI:
        for position, kind in enumerate(frame.method.argument_kinds):
            if kind == Kind.REFERENCE:
                yield position
    else:
        reference_map = _map_at(frame.method, frame.pc)
        yield from Span[u16](reference_map.words, reference_map.count)


def is_in_call(method: Method, pc: Instruction) -> bool:
    """Whether `pc` is a landing: the callee has the arguments."""
    return pc.bci != ENTRY_BCI and is_invoke(method.code[pc.bci]) and pc.result != NO_WORD


def _map_at(method: Method, pc: Instruction) -> ReferenceMap:
    translation = method.execution.translation
    assert translation is not None
    known = translation.maps.load_acquire()
    while known is not None:
        if known.pc is pc:
            return known
        known = known.next
    fresh = _new_map(method, pc)
    while True:
        fresh.next = translation.maps.load_acquire()
        if translation.maps.compare_exchange(fresh.next, fresh) is fresh.next:
            return fresh


def _new_map(method: Method, pc: Instruction) -> ReferenceMap:
    with translated_up_to(method, pc.bci) as translator:
        depth = translator.depth
        if is_in_call(method, pc):
            translate_bytecode(translator)
            depth = translator.depth_in_call
        size = size_of(ReferenceMap) + size_of(u16) * (translator.stack_word + depth)
        fresh = reinterpret(ReferenceMap, new_array(u8, size))
        fresh.pc = pc
        if translator.reference_bank:
            for word in range(translator.reference_bank, translator.lock_word):
                _add(fresh, word)
        else:
            holds_reference = _analyze_locals(translator, pc.bci)
            for index in range(translator.local_count):
                if holds_reference[index]:
                    _add(fresh, translator.local_word(index, Kind.REFERENCE))
        if method.is_synchronized:
            _add(fresh, translator.lock_word)
        for position in range(depth):
            operand = translator.stack[position]
            if operand.is_reference and not operand.is_constant and operand.word == translator.stack_word + position:
                _add(fresh, operand.word)
        return fresh


def _add(reference_map: ReferenceMap, word: int) -> None:
    reference_map.words[reference_map.count] = word
    reference_map.count += 1


class LocalsAnalysis(Struct):
    local_count: int
    at_start: Ptr[Ptr[bool]]  # By bci, for the blocks that have been reached.
    changed: Inline[List[int]]

    def flow(self, state: Ptr[bool], bci: int) -> None:
        known = self.at_start[bci]
        has_changed = not known
        if has_changed:
            self.at_start[bci] = scratch_array(bool, self.local_count + 1)
            copy_bytes(self.at_start[bci], state, self.local_count)
        else:
            for index in range(self.local_count):
                has_changed |= known[index] and not state[index]
                known[index] &= state[index]
        if has_changed:
            self.changed.append(bci)


def _analyze_locals(translator: Translator, wanted: int) -> Ptr[bool]:
    """For each local, whether it holds a reference just before the bytecode at `wanted`."""
    method = translator.method
    count = translator.local_count
    analysis = scratch(LocalsAnalysis, local_count=count, at_start=scratch_array(Ptr[bool], method.code_length))
    state = scratch_array(bool, count + 1)
    answer = scratch_array(bool, count + 1)
    index = 0
    for kind in method.argument_kinds:
        state[index] = kind == Kind.REFERENCE
        index += KIND_SLOTS[kind]
    analysis.flow(state, 0)
    while len(analysis.changed):
        bci = analysis.changed.pop()
        copy_bytes(state, analysis.at_start[bci], count)
        is_new_state = True
        while True:
            if bci == wanted:
                copy_bytes(answer, state, count)
            for handler in method.handlers():
                if handler.start == bci or (is_new_state and handler.start < bci < handler.end):
                    analysis.flow(state, handler.target)
            store = store_at(method.code, bci)
            is_new_state = store.kind != Kind.VOID
            for slot in range(KIND_SLOTS[store.kind]):
                state[store.local + slot] = store.kind == Kind.REFERENCE
            for target in jump_targets(method.code, bci):
                analysis.flow(state, target)
            if not falls_through(operation_at(method.code, bci)):
                break
            bci = next_bci(method.code, bci)
            if translator.blocks[bci] is not None:
                analysis.flow(state, bci)
                break
    analysis.changed.release()
    return answer
