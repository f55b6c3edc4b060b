"""The latest collections, for the management beans. Only a pause writes them, so a running thread sees them whole."""

from __future__ import annotations

from typing import Annotated, NamedTuple

from samovar.lowlevel import Inline, Length, Ptr, Struct, static
from samovar.vm.heap import usage
from samovar.vm.launch.clock import NANOS_PER_MILLI, uptime_nanos
from samovar.vm.threads.parker import Parker

KEPT = 64


class Moment(NamedTuple):
    millis: int
    young_bytes: int
    old_bytes: int
    committed_bytes: int


class Collection(NamedTuple):
    number: int  # Among those of its kind, from 1.
    is_full: bool
    cause: str
    before: Moment
    after: Moment


class Log(Struct):
    count: int
    recent: Annotated[Ptr[Collection], Length(KEPT)]
    last_young: Collection
    last_full: Collection
    young_peak: int
    old_peak: int
    news: Inline[Parker]  # For the thread that sends notifications.


log = static(Log)


def now() -> Moment:
    young, old = usage.generation_bytes()
    moment = Moment(uptime_nanos() // NANOS_PER_MILLI, young, old, usage.committed_bytes())
    log.young_peak = max(log.young_peak, moment.young_bytes)
    log.old_peak = max(log.old_peak, moment.old_bytes)
    return moment


def record_collection(collection: Collection) -> None:
    log.recent[log.count % KEPT] = collection
    log.count += 1
    if collection.is_full:
        log.last_full = collection
    else:
        log.last_young = collection
    log.news.unpark()
