"""The native methods of Continuation."""

from __future__ import annotations

from samovar.lowlevel import Ref, i32, size_of
from samovar.spec.intrinsics import DECLINED
from samovar.vm.code.cache import cache
from samovar.vm.code.entrance import set_entry
from samovar.vm.code.intrinsics.runtime import pin_continuation, unpin_continuation
from samovar.vm.continuations.chunks import CONTINUATION, SCOPE_OF
from samovar.vm.continuations.freeze import Pin, pin_of, yield_continuation
from samovar.vm.continuations.thaw import ENTER, enter_continuation
from samovar.vm.exceptions import java_error
from samovar.vm.interpreter.frames import Mount
from samovar.vm.natives.entry import native
from samovar.vm.threads.thread import current_thread
from samovar.vm.values import as_ref

ENTER_SPECIAL = CONTINUATION.method("enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V")
DO_YIELD = CONTINUATION.method("doYield", "()I")


@native("jdk/internal/vm/ContinuationSupport", "isSupported0", "()Z")
def is_supported() -> bool:
    return True


@native(CONTINUATION.name, "registerNatives", "()V")
def register_natives() -> None:
    """These two work on their callers' frames, so they are entered as compiled code is."""
    ENTER.slot.method = ENTER.get()
    enter_special, do_yield = ENTER_SPECIAL.get(), DO_YIELD.get()
    enter_special.execution.frame_size = size_of(Mount)
    with cache.lock:
        set_entry(enter_special, enter_continuation)
        set_entry(do_yield, yield_continuation)


@native(CONTINUATION.name, "pin", "()V")
def pin() -> None:
    pin_continuation(current_thread())


@native(CONTINUATION.name, "unpin", "()V")
def unpin() -> None:
    if unpin_continuation(current_thread()) == DECLINED:
        raise java_error("java/lang/IllegalStateException", "not pinned")


@native(CONTINUATION.name, "isPinned0", "(Ljdk/internal/vm/ContinuationScope;)I")
def pin_within(scope: Ref) -> i32:
    thread = current_thread()
    mount = thread.stack.mount
    while mount is not None:
        reason = pin_of(mount, thread)
        if reason != Pin.NONE or SCOPE_OF.get(as_ref(mount.continuation)) == scope:
            return reason
        mount = mount.parent
    return Pin.NONE
