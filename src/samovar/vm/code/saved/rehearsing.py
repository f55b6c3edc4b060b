"""Loading an application's classes and linking its lambdas ahead of it, in the order in which it last needed them.

The *script* is an entry of FIND steps. It also says whether loading ahead is safe at all for this application.
"""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Struct, local, static
from samovar.vm.code.saved.entries import Content, Step, add_find_step, begin_entry, entry_in
from samovar.vm.code.saved.meddling import permission
from samovar.vm.code.saved.preparing import is_jdk_loader, prepare_found, prepare_linked
from samovar.vm.code.saved.shelf import shelf
from samovar.vm.code.saved.store import Buffer
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.classes import Class, all_loaders

LOAD_AHEAD = flag("LoadAhead", True, "Load classes and link lambdas on another thread, as earlier runs suggest.")
REHEARSED = counter("saved_code", "rehearsed")

SCRIPT = 1  # Its subject.
TOLERATED_CHANGE = 16  # A script is rewritten when its length is off by more than one part in this many.


class Rehearsal(Struct):
    buffer: Inline[Buffer]
    next_step: Step
    remaining: int


rehearsal = static(Rehearsal)


def read_script() -> None:
    if not shelf.read(SCRIPT, shelf.application, rehearsal.buffer):
        return
    script = entry_in(rehearsal.buffer)
    permission.may_load = LOAD_AHEAD.value and script.content == Content.SCRIPT and not permission.has_seen_meddling
    if permission.may_load and options.processors > 1 and not options.wait_for_compiler:
        rehearsal.next_step, rehearsal.remaining = script.first_step, script.step_count


def rehearse_one() -> None:
    step = rehearsal.next_step
    rehearsal.next_step = step.following
    rehearsal.remaining -= 1
    try:
        if (klass := prepare_found(step, None)) is not None:
            prepare_linked(klass)
            REHEARSED.add()
    except Thrown:
        take_exception()


def list_used_classes(used: List[Class]) -> None:
    for loader in all_loaders():
        if is_jdk_loader(loader):
            for klass in loader.defined_classes():
                if klass.has_file and klass.is_initialized and (not klass.is_hidden or klass.birthplace != 0):
                    used.append(klass)


def save_script() -> None:
    buffer = local(Buffer)
    with local(List[Class]) as used, buffer.words:
        list_used_classes(used)
        if shelf.read(SCRIPT, shelf.application, buffer):
            earlier = entry_in(buffer)
            is_alike = abs(earlier.step_count - len(used)) * TOLERATED_CHANGE <= len(used)
            if earlier.content != Content.SCRIPT or (is_alike and not permission.has_seen_meddling):
                return
        if permission.has_seen_meddling:
            begin_entry(buffer, Content.FAILURE, 0)
        else:
            begin_entry(buffer, Content.SCRIPT, 0)
            used.sort(key=lambda klass: klass.initialization_order)
            for klass in used:
                add_find_step(buffer, klass)
        shelf.write(SCRIPT, False, buffer)
