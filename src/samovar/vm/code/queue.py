"""The methods that wait for the compiler, which takes the hottest first.

Heat is what the interpreter spends on a method while it waits. It fades, so that a method cools once its callers have
been compiled with it inlined.
"""

from __future__ import annotations

from samovar.lowlevel import Condition, Inline, List, Mutex, Struct, new, static
from samovar.vm.classfile.members import Method
from samovar.vm.code.flags import COMPILE_THOROUGHLY
from samovar.vm.code.queueing import Request
from samovar.vm.launch.clock import monotonic_nanos
from samovar.vm.threads.safepoints import blocked

HALF_LIFE = 150_000_000
STALE_HALF_LIVES = 24
FREE_ATTEMPTS = 3  # After these, each attempt must be asked for twice as often as the last.
MOST_DOUBLINGS = 16


def heat_at(request: Request, now: int) -> int:
    return request.heat >> min(now // HALF_LIFE - request.last_heard // HALF_LIFE, STALE_HALF_LIVES)


class Queue(Struct):
    lock: Inline[Mutex]
    filled: Inline[Condition]
    finished: Inline[Condition]
    waiting: Inline[List[Request]]
    taken: Request | None  # The one being served.
    total_heat: int

    def request_for(self, method: Method, bci: int) -> Request:
        queueing = method.execution.queueing
        with self.lock:
            request = queueing.requests
            while request is not None:
                if request.bci == bci:
                    return request
                request = request.next
            fresh = new(Request, method=method, bci=bci, next=queueing.requests, is_thorough=COMPILE_THOROUGHLY.value)
            queueing.requests = fresh
            return fresh

    def add(self, request: Request, heat: int) -> None:
        """It reaches no safepoint."""
        with self.lock:
            now = monotonic_nanos()
            request.heat = heat_at(request, now) + heat
            request.last_heard = now
            self.total_heat += heat
            if request.patience > 0:
                request.patience -= 1
            elif not request.is_pending and not request.is_refused:
                request.is_pending = True
                self.waiting.append(request)
                self.filled.notify()

    def take(self, nanos: int) -> Request | None:
        """Wait for one, for at most this long unless that is zero."""
        with blocked(), self.lock:
            if len(self.waiting) == 0 and nanos:
                self.filled.wait_nanos(self.lock, nanos)
            elif len(self.waiting) == 0:
                self.filled.wait(self.lock)
            hottest = self._hottest()
            if hottest is not None:
                self.waiting.remove(hottest)
                self.taken = hottest
            return hottest

    def _hottest(self) -> Request | None:
        now = monotonic_nanos()
        hottest: Request | None = None
        greatest = -1
        for request in self.waiting:
            heat = heat_at(request, now)
            if heat > greatest:
                hottest, greatest = request, heat
        return hottest

    def finish(self, request: Request) -> None:
        with self.lock:
            request.attempts += 1
            request.patience = (1 << min(max(request.attempts - FREE_ATTEMPTS, 0), MOST_DOUBLINGS)) - 1
            request.heat = 0
            request.failed_speculations = 0
            request.is_pending = False
            self.taken = None
            self.finished.notify_all()

    def wait_for(self, request: Request) -> None:
        with blocked(), self.lock:
            while request.is_pending:
                self.finished.wait(self.lock)


queue = static(Queue)
