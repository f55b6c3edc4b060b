"""Which code a method's calls and loops enter. Every call goes through the method's entry, so one store decides."""

from __future__ import annotations

import samovar.vm.interpreter.entries as entries
from samovar.lowlevel import BareFunction, reinterpret, release_fence
from samovar.vm.code.cache import cache
from samovar.vm.code.compilations import WHOLE_METHOD, CompiledCode


def publish(code: CompiledCode) -> None:
    """Send calls to the code from now on. The caller holds the cache's lock."""
    compilations = code.method.compilations
    code.is_valid = True
    code.is_entrant = True
    if code.entry_bci != WHOLE_METHOD:
        code.next_loop = compilations.first_loop.load_relaxed()
        compilations.first_loop.store_release(code)
        return
    if compilations.whole is not None:
        compilations.whole.is_entrant = False
    compilations.whole = code
    release_fence()
    code.method.execution.set_entry(code.entry)


def make_not_entrant(code: CompiledCode) -> None:
    """Send new calls to the interpreter. Frames that are running the code carry on."""
    with cache.lock:
        code.is_entrant = False
        if code.method.compilations.whole is code:
            code.method.compilations.whole = None
            code.method.execution.set_entry(reinterpret(BareFunction, entries.interpret))
