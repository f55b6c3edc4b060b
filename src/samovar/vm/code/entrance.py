"""Which code a method's calls and loops enter.

A call goes through the method's entry or, where the target allows, straight to the same place. Each method lists those
direct calls, and they are redirected whenever its entry changes.
"""

from __future__ import annotations

import samovar.vm.interpreter.entries as entries
from samovar.lowlevel import Address, BareFunction, address_of, reinterpret, release_fence
from samovar.targets import code_generation
from samovar.vm.classfile.members import Method
from samovar.vm.code.cache import cache
from samovar.vm.code.compilations import WHOLE_METHOD, CompiledCode, DirectCall
from samovar.vm.code.unloading import retire

GENERATION = code_generation()
REWRITING = GENERATION.rewriting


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
        retire(compilations.whole)
    compilations.whole = code
    release_fence()
    set_entry(code.method, code.entry)


def make_not_entrant(code: CompiledCode) -> None:
    """Send new calls to the interpreter. Frames that are running the code carry on."""
    with cache.lock:
        retire(code)
        if code.method.compilations.whole is code:
            code.method.compilations.whole = None
            set_entry(code.method, reinterpret(BareFunction, entries.interpret))


def set_entry(method: Method, entry: BareFunction) -> None:
    """The caller holds the cache's lock."""
    method.execution.entry = entry
    if REWRITING is not None:
        call = method.compilations.direct_calls
        while call is not None:
            REWRITING.redirect(call.at, reinterpret(Address, entry) - call.at)
            call = call.next
    if method.execution.twin is not None:
        set_entry(method.execution.twin.method, entry)


def call_directly(code: CompiledCode, at: Address, callee: Method, call: DirectCall) -> bool:
    """Write a direct call into code that is being installed, if it can be kept right."""
    if callee is code.method and code.entry_bci == WHOLE_METHOD:
        GENERATION.write_call(at, code.image - at)  # No frame of invalid code runs on, so this need never change.
        return True
    if REWRITING is None:
        return False
    entry = reinterpret(Address, callee.execution.entry)  # Null until its class is linked.
    if entry == reinterpret(Address, entries.interpret) and entries.is_plain_native(callee):
        entry = reinterpret(Address, entries.enter_native)
        if callee.native.builtin is not None:  # Its entry never changes.
            GENERATION.write_call(at, entry - at)
            return True
    if not entry or not REWRITING.is_possible(at):
        return False
    GENERATION.write_call(at, entry - at)
    call.at = at
    call.link = address_of(callee.compilations.direct_calls)
    call.next = call.link[0]
    call.link[0] = call
    if call.next is not None:
        call.next.link = address_of(call.next)
    return True


def forget_calls(code: CompiledCode) -> None:
    """Take the code's own direct calls off their callees' lists."""
    for call in code.tenancy.calls:
        if call.link:
            call.link[0] = call.next
            if call.next is not None:
                call.next.link = call.link
