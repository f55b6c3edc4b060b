"""Translating a method, and finding out later what its translated code holds at some bytecode.

Translation depends on the class file alone. So rather than make tables that few methods would ever need, the collector
and deoptimization run it again, stop at the bytecode that they are asking about, and keep that one answer.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import samovar.vm.interpreter.arithmetic as arithmetic
import samovar.vm.interpreter.control as control
import samovar.vm.interpreter.entries as entries
import samovar.vm.interpreter.objects as objects
from samovar.lowlevel import (
    Address,
    Inline,
    Mutex,
    Ptr,
    address_of,
    copy_bytes,
    free,
    new,
    new_array,
    reinterpret,
    release_fence,
    scratch,
    scratch_array,
    scratch_scope,
    static,
    u8,
    u16,
    u32,
)
from samovar.spec.layout import Kind
from samovar.vm.classfile.bytecode import falls_through, next_bci, operation_at
from samovar.vm.classfile.members import Method
from samovar.vm.code.saved.settings import FIRST_ARRIVALS, next_period
from samovar.vm.interpreter.bytecodes import Translator, translate_bytecode
from samovar.vm.interpreter.frames import Instruction
from samovar.vm.interpreter.instructions import (
    ENTRY_BCI,
    NO_WORD,
    Catch,
    Constant,
    Loop,
    ReferenceMap,
    Resumption,
    Translation,
)
from samovar.vm.interpreter.profiles import SiteKind
from samovar.vm.values import word_of

Link = TypeVar("Link", ReferenceMap, Resumption)

NO_BCI = -1

_publishing = static(Mutex)


@contextmanager
def translated_up_to(method: Method, bci: int, notes_depths: bool = False) -> Iterator[Translator]:
    """The translator as it is just before the bytecode at `bci`; or, for NO_BCI, when it has finished."""
    with scratch_scope():
        translator = scratch(Translator, method=method)
        if notes_depths:
            translator.lowest_depths = scratch_array(u16, method.code_length)
        _run(translator, bci)
        try:
            yield translator
        finally:
            _release(translator)


def _release(translator: Translator) -> None:
    translator.output.release()
    translator.pending.release()
    translator.links.release()
    translator.sites.release()


def _run(to: Translator, stop: int) -> None:
    to.survey()
    _prologue(to)
    to.reach(0)
    while (block := to.next_block()) is not None:
        if _translate_from(to, block.bci, stop):
            return


def _prologue(to: Translator) -> None:
    method = to.method
    to.bci = ENTRY_BCI
    to.emit(Instruction, entries.enter)
    if method.is_object_constructor:
        to.emit(Instruction, objects.note_construction)
    if method.is_synchronized and method.is_static:
        to.emit(Constant, arithmetic.constant, to.stack_word).value = word_of(method.holder.mirror)
    if method.is_synchronized:
        to.emit(Instruction, objects.enter_monitor, 0, to.stack_word if method.is_static else 0)
        to.emit(Instruction, arithmetic.move, to.lock_word, to.stack_word if method.is_static else 0)
    for local in range(to.reference_bank):
        if local < method.argument_count and method.argument_kinds[local] == Kind.REFERENCE:
            to.emit(Instruction, arithmetic.move, to.reference_bank + local, local)
        else:
            to.emit(Instruction, arithmetic.small_constant, to.reference_bank + local)


def _translate_from(to: Translator, start: int, stop: int) -> bool:
    """Translate a block, and those that it falls through to. Says whether it came to `stop`."""
    code = to.method.code
    bci = start
    while True:
        block = to.blocks[bci]
        if block is not None:
            if block.is_translated:
                to.jump_to(bci)
                return False
            if bci != start:
                to.settle_from(0)
            to.begin(to.reach(bci))
            if block.is_loop:
                loop = to.emit(Loop, control.loop, 0, to.depth)
                loop.next_request = next_period(FIRST_ARRIVALS, control.LOOP_PERIOD.value)
                to.profile(SiteKind.LOOP, address_of(loop.arrivals), 1)
        to.bci = bci
        if bci == stop:
            return True
        to.is_covered[bci] = True
        to.lowest = to.depth
        translate_bytecode(to)
        if to.lowest_depths:
            to.lowest_depths[bci] = min(to.lowest, to.depth)
        if not falls_through(operation_at(code, bci)) or next_bci(code, bci) >= to.method.code_length:
            return False
        bci = next_bci(code, bci)


def translate(method: Method) -> bool:
    """False if its frame has more words than an instruction can number."""
    with translated_up_to(method, NO_BCI) as translator:
        if translator.word_count >= NO_WORD:
            return False
        translator.resolve_links()
        with _publishing:
            if method.execution.translation is None:
                translation = _finish(translator)
                method.execution.frame_size = translator.frame_size
                release_fence()
                method.execution.translation = translation
                if method.replacement is None:
                    method.execution.start.store_release(translation.code)
    return True


def _finish(translator: Translator) -> Translation:
    code = new_array(u8, translator.offset)
    copy_bytes(code, translator.at(0), translator.offset)
    translation = new(Translation, code=reinterpret(Instruction, code))
    translation.lock_word = translator.lock_word
    translation.stack_word = translator.stack_word
    translation.has_subroutines = translator.reference_bank != 0
    for site in translator.sites:
        _add_site(translation, site.kind, site.bci, reinterpret(Ptr[u32], code + int(site.counts)), site.length)
    if translator.method.handler_count:
        _add_catches(translator, translation)
    return translation


def _add_site(translation: Translation, kind: SiteKind, bci: int, counts: Ptr[u32], length: int) -> None:
    site = translation.sites.append_zeroed()
    site.kind = kind
    site.bci = bci
    site.counts = counts
    site.length = length


def _add_catches(translator: Translator, translation: Translation) -> None:
    method = translator.method
    translation.catches = new_array(Inline[Catch], method.handler_count)
    for position in range(method.handler_count):
        target = method.handler(position).target
        catch = translation.catches[position]
        catch.offset = translator.block_at(target).offset
        while method.handler(catch.counted_in).target != target:
            catch.counted_in += 1
        if catch.counted_in == position:
            _add_site(translation, SiteKind.HANDLER, target, address_of(catch.count), 1)


def _free_chain(link: Link | None) -> None:
    while link is not None:
        following = link.next
        free(link)
        link = following


def release_translation(method: Method) -> None:
    """For a method whose class is being unloaded."""
    translation = method.execution.translation
    if translation is None:
        return
    _free_chain(translation.maps.load_relaxed())
    _free_chain(translation.resumptions.load_relaxed())
    translation.sites.release()
    free(reinterpret(Address, translation.catches))
    free(translation.code)
    free(translation)
