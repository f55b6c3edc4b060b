"""Native methods that only read what the VM keeps about an object or a thread."""

from samovar.lowlevel import Ref, snippet
from samovar.vm.threads.status import peek_identity_hash
from samovar.vm.threads.thread import Thread


@snippet
def peek_nullable_hash(holder: Ref) -> int:
    return peek_identity_hash(holder) if holder else 0


@snippet
def java_thread(thread: Thread) -> Ref:
    return thread.object


@snippet
def carrier_thread(thread: Thread) -> Ref:
    return thread.carrier


@snippet
def scoped_value_cache(thread: Thread) -> Ref:
    return thread.scoped_value_cache
