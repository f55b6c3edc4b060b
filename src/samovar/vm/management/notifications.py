"""Telling listeners of collections, and of pools that pass their thresholds.

One thread does it, which starts when it is first wanted. Each collection wakes it, and while a threshold is set it also
looks now and then.
"""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import Atomic, Inline, Length, Ptr, Ref, Struct, scratch_scope, static
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.heap.history import KEPT, Collection, Moment, log, now
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import call, call_ref
from samovar.vm.launch.clock import NANOS_PER_MILLI
from samovar.vm.launch.options import options
from samovar.vm.linking.known import KnownClass
from samovar.vm.management.memory import (
    ALL_MANAGERS,
    EXTENDED_COLLECTOR,
    FULL_COLLECTOR,
    INFO,
    INFO_BUILDER,
    MANAGER_NUMBER,
    POOL,
    POOL_NAMES,
    POOL_NUMBER,
    USAGE,
    YOUNG_COLLECTOR,
    manager_bean,
    new_collection_info,
    usage_at,
    used_at,
)
from samovar.vm.natives.entry import native
from samovar.vm.threads.java_threads import start_service_thread
from samovar.vm.threads.parker import FOREVER
from samovar.vm.threads.safepoints import blocked

SENSOR = KnownClass("sun/management/Sensor")
TRIGGER, CLEAR = SENSOR.method("trigger", f"(I{USAGE})V"), SENSOR.method("clear", "()V")
COLLECTOR = KnownClass(EXTENDED_COLLECTOR)
GET_BUILDER = COLLECTOR.method("getGcInfoBuilder", f"()L{INFO_BUILDER};")
NOTIFY = COLLECTOR.method("createGCNotification", f"(J{'Ljava/lang/String;' * 3}L{INFO.name};)V")

LOOK_INTERVAL = 20 * NANOS_PER_MILLI


class Threshold(Struct):
    sensor: Root | None
    bytes: int  # Zero is off.
    is_passed: bool


class Watch(Struct):
    has_thread: Atomic[int]
    collections_seen: int
    has_listeners: Annotated[Ptr[bool], Length(FULL_COLLECTOR + 1)]
    always: Annotated[Ptr[Inline[Threshold]], Length(len(POOL_NAMES))]
    after_collection: Annotated[Ptr[Inline[Threshold]], Length(len(POOL_NAMES))]


watch = static(Watch)


def look_again() -> None:
    if not watch.has_thread.exchange(1):
        watch.collections_seen = log.count
        start_service_thread("Notification Thread", send_notifications)
    log.news.unpark()


def send_notifications() -> None:
    while True:
        with scratch_scope():
            try:
                look()
            except Thrown:
                take_exception()  # There is nobody to tell that a listener failed, or that memory ran out.
        is_polling = any(watch.always[pool].bytes != 0 for pool in range(len(POOL_NAMES)))
        with blocked():
            log.news.park(LOOK_INTERVAL if is_polling else FOREVER)


def look() -> None:
    while watch.collections_seen < log.count:
        watch.collections_seen = max(watch.collections_seen, log.count - KEPT) + 1
        collection = log.recent[(watch.collections_seen - 1) % KEPT]
        for pool in range(len(POOL_NAMES)):
            sense(watch.after_collection[pool], pool, collection.after, repeats=True)
        announce(collection)
    for pool in range(len(POOL_NAMES)):
        sense(watch.always[pool], pool, now(), repeats=False)


def sense(threshold: Threshold, pool: int, moment: Moment, repeats: bool) -> None:
    if (sensor := threshold.sensor) is None:
        return
    was_passed, threshold.is_passed = threshold.is_passed, 0 < threshold.bytes <= used_at(pool, moment)
    if threshold.is_passed and (repeats or not was_passed):
        usage = usage_at(pool, moment)
        call(TRIGGER.get(), sensor.get(), 1, usage)
    elif was_passed and not threshold.is_passed:
        call(CLEAR.get(), sensor.get())


def announce(collection: Collection) -> None:
    number = FULL_COLLECTOR if collection.is_full else YOUNG_COLLECTOR
    if watch.has_listeners[number]:
        collector = manager_bean(number)
        info = new_collection_info(call_ref(GET_BUILDER.get(), collector), collection)
        name, cause = new_string(ALL_MANAGERS[number].name), new_string(collection.cause)
        action = new_string("end of major GC" if collection.is_full else "end of minor GC")
        when = options.start_epoch_nanos // NANOS_PER_MILLI + collection.after.millis
        call(NOTIFY.get(), collector, when, name, action, cause, info)


@native(EXTENDED_COLLECTOR, "setNotificationEnabled", "(Lcom/sun/management/GarbageCollectorMXBean;Z)V")
def switch_notifications(_bean: Ref, collector: Ref, is_on: bool) -> None:
    watch.has_listeners[MANAGER_NUMBER.get(collector)] = is_on
    look_again()


@native(POOL, "setPoolUsageSensor", f"(L{SENSOR.name};)V")
def set_usage_sensor(pool: Ref, sensor: Ref) -> None:
    watch.always[POOL_NUMBER.get(pool)].sensor = global_roots.add(sensor)


@native(POOL, "setPoolCollectionSensor", f"(L{SENSOR.name};)V")
def set_collection_sensor(pool: Ref, sensor: Ref) -> None:
    watch.after_collection[POOL_NUMBER.get(pool)].sensor = global_roots.add(sensor)


@native(POOL, "setUsageThreshold0", "(JJ)V")
def set_usage_threshold(pool: Ref, _old: int, size: int) -> None:
    watch.always[POOL_NUMBER.get(pool)].bytes = size
    look_again()


@native(POOL, "setCollectionThreshold0", "(JJ)V")
def set_collection_threshold(pool: Ref, _old: int, size: int) -> None:
    watch.after_collection[POOL_NUMBER.get(pool)].bytes = size
    look_again()
