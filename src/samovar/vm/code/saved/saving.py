"""Saving a compilation, or the lack of one, with a record of how those before it served."""

from __future__ import annotations

from samovar.lowlevel import scratch_scope, thread_static
from samovar.vm.code.conversation.words import Compiled
from samovar.vm.code.queueing import Request, Verdict
from samovar.vm.code.saved.entries import Content, Entry, begin_entry, entry_in, pack_entry
from samovar.vm.code.saved.identities import subject_of
from samovar.vm.code.saved.shelf import shelf
from samovar.vm.code.saved.store import Buffer
from samovar.vm.launch.statistics import counter

SAVED = counter("compiler", "saved")
UNSAVED = counter("saved_code", "unsaved")

buffer = thread_static(Buffer)


def saved_entry(request: Request) -> Entry | None:
    """The application's own. It lasts until the next call here."""
    is_saved = shelf.read(subject_of(request.method, request.bci), shelf.application, buffer)
    return entry_in(buffer) if is_saved else None


def next_setbacks(request: Request) -> int:
    """Code that could not be installed counts for more than code that trapped. A class's edit is nobody's fault."""
    earlier = saved_entry(request)
    if earlier is None or earlier.content == Content.WISH or request.verdict == Verdict.EDITED:
        return 0
    if request.attempts > 0 and request.was_installed:
        return earlier.setbacks  # This run has already counted.
    return earlier.setbacks + (1 if request.was_installed else 2)


def save_code(request: Request, compiled: Compiled) -> None:
    """Library code that has an application's classes in it is no use to others."""
    with scratch_scope():
        is_packed, has_only_boot_classes = pack_entry(buffer, compiled, next_setbacks(request))
    entry_in(buffer).is_thorough = request.is_thorough
    is_for_all = has_only_boot_classes or not request.method.holder.loader.is_boot
    if not is_packed:
        UNSAVED.add()
        save_note(request, Content.FAILURE)
    elif shelf.write(subject_of(request.method, request.bci), is_for_all, buffer):
        SAVED.add()


def save_note(request: Request, content: Content) -> None:
    begin_entry(buffer, content, next_setbacks(request))
    shelf.write(subject_of(request.method, request.bci), False, buffer)
