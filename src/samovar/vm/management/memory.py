"""The memory bean, the pools and their managers.

The heap is two pools, the young regions and the old, which both collectors manage. Class metadata and compiled code are
the other two.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from samovar.lowlevel import NULL, Ptr, Ref, i32, libc, reinterpret, static_array, u16, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.code import cache as code_cache
from samovar.vm.heap import usage
from samovar.vm.heap.access import elements, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.gang import gang
from samovar.vm.heap.history import KEPT, Collection, Moment, log, now
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import construct
from samovar.vm.launch.clock import NANOS_PER_MILLI
from samovar.vm.launch.logs import is_standard, outputs
from samovar.vm.launch.options import options
from samovar.vm.linking import arena
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import Class, boot_loader
from samovar.vm.linking.common import OBJECT
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loading import try_load_class
from samovar.vm.management.runtime import MANAGEMENT
from samovar.vm.natives.boxing import box
from samovar.vm.natives.entry import native

MEMORY = "sun/management/MemoryImpl"
POOL = "sun/management/MemoryPoolImpl"
MANAGER = "sun/management/MemoryManagerImpl"
COLLECTOR = "sun/management/GarbageCollectorImpl"
EXTENDED_COLLECTOR = "com/sun/management/internal/GarbageCollectorExtImpl"
INFO_BUILDER = "com/sun/management/internal/GcInfoBuilder"
COLLECTOR_BEAN = "Ljava/lang/management/GarbageCollectorMXBean;"
POOLS = "[Ljava/lang/management/MemoryPoolMXBean;"
MANAGERS = "[Ljava/lang/management/MemoryManagerMXBean;"
USAGE = "Ljava/lang/management/MemoryUsage;"

INFO = KnownClass("com/sun/management/GcInfo")
INFO_CONSTRUCTOR = f"(L{INFO_BUILDER};JJJ[{USAGE}[{USAGE}[Ljava/lang/Object;)V"
USAGE_CLASS = KnownClass("java/lang/management/MemoryUsage")
POOL_CLASS, MANAGER_CLASS, COLLECTOR_CLASS = KnownClass(POOL), KnownClass(MANAGER), KnownClass(COLLECTOR)
POOL_ARRAY, MANAGER_ARRAY = KnownClass(POOLS), KnownClass(MANAGERS)
EXTENDED_COLLECTOR_NAME = known_symbol(EXTENDED_COLLECTOR)
POOL_NUMBER = POOL_CLASS.injected("pool", "I")
MANAGER_NUMBER = MANAGER_CLASS.injected("manager", "I")

UNDEFINED = -1


class Pool(IntEnum):
    YOUNG = 0
    OLD = 1
    METADATA = 2
    CODE = 3


class Manager(NamedTuple):
    name: str
    first_pool: int
    end_pool: int


POOL_NAMES = ("samovar Eden Space", "samovar Old Gen", "Metaspace", "CodeCache")  # Monitoring tools know the endings.
YOUNG_COLLECTOR, FULL_COLLECTOR = 0, 1
ALL_MANAGERS = (
    Manager("samovar Young", Pool.YOUNG, Pool.METADATA),
    Manager("samovar Full", Pool.YOUNG, Pool.METADATA),
    Manager("Metaspace Manager", Pool.METADATA, Pool.CODE),
    Manager("CodeCacheManager", Pool.CODE, len(POOL_NAMES)),
)

_pools = static_array(int, len(POOL_NAMES))  # Each bean's Root, once it is made.
_managers = static_array(int, len(ALL_MANAGERS))


def publish(slot: Ptr[int], bean: Ref) -> None:
    """The first thread's bean wins."""
    root = global_roots.add(bean)
    if slot.compare_exchange(0, reinterpret(int, root)) != 0:
        root.release()


def is_heap(pool: int) -> bool:
    return pool <= Pool.OLD


def pool_bean(number: int) -> Ref:
    if not _pools[number]:
        name = new_string(POOL_NAMES[number])
        # A threshold of zero is supported, and off.
        threshold, after_collection = UNDEFINED if number == Pool.YOUNG else 0, 0 if is_heap(number) else UNDEFINED
        bean = construct(
            POOL_CLASS.get(), "(Ljava/lang/String;ZJJ)V", name, is_heap(number), threshold, after_collection
        )
        POOL_NUMBER.set(bean, number)
        publish(_pools + number, bean)
    return reinterpret(Root, _pools[number]).get()


def manager_bean(number: int) -> Ref:
    if not _managers[number]:
        klass = collector_class() if number <= FULL_COLLECTOR else MANAGER_CLASS.get()
        bean = construct(klass, "(Ljava/lang/String;)V", new_string(ALL_MANAGERS[number].name))
        MANAGER_NUMBER.set(bean, number)
        publish(_managers + number, bean)
    return reinterpret(Root, _managers[number]).get()


def collector_class() -> Class:
    extended = try_load_class(EXTENDED_COLLECTOR_NAME, boot_loader)
    return extended if extended is not None else COLLECTOR_CLASS.get()


def pools_between(first: int, end: int) -> Ref:
    beans = new_array(POOL_ARRAY.get(), end - first)
    for number in range(first, end):
        bean = pool_bean(number)
        store_element(beans, number - first, bean)
    return beans


def managers_between(first: int, end: int) -> Ref:
    beans = new_array(MANAGER_ARRAY.get(), end - first)
    for number in range(first, end):
        bean = manager_bean(number)
        store_element(beans, number - first, bean)
    return beans


@native(MEMORY, "getMemoryPools0", f"(){POOLS}")
def all_pools() -> Ref:
    return pools_between(0, len(POOL_NAMES))


@native(MEMORY, "getMemoryManagers0", f"(){MANAGERS}")
def all_managers() -> Ref:
    return managers_between(0, len(ALL_MANAGERS))


@native(MANAGER, "getMemoryPools0", f"(){POOLS}")
def pools_of(manager: Ref) -> Ref:
    known = ALL_MANAGERS[MANAGER_NUMBER.get(manager)]
    return pools_between(known.first_pool, known.end_pool)


@native(POOL, "getMemoryManagers0", f"(){MANAGERS}")
def managers_of(pool: Ref) -> Ref:
    first = end = 0
    for manager in ALL_MANAGERS:
        first += 1 if manager.end_pool <= POOL_NUMBER.get(pool) else 0
        end += 1 if manager.first_pool <= POOL_NUMBER.get(pool) else 0
    return managers_between(first, end)


def new_usage(initial: int, used: int, committed: int, most: int) -> Ref:
    """The figures are read at different moments, and MemoryUsage insists that they are in order."""
    committed = max(committed, used)
    return construct(USAGE_CLASS.get(), "(JJJJ)V", initial, used, committed, most if most < 0 else max(most, committed))


@native(MEMORY, "getMemoryUsage0", f"(Z){USAGE}")
def memory_usage(_bean: Ref, of_heap: bool) -> Ref:
    if of_heap:
        return new_usage(options.initial_heap, usage.used_bytes(), usage.committed_bytes(), usage.max_bytes())
    return new_usage(0, arena.space.used + code_cache.cache.used, 0, UNDEFINED)


def used_at(pool: int, moment: Moment) -> int:
    """No record is kept of the pools outside the heap, so they are as they are now."""
    if is_heap(pool):
        return moment.young_bytes if pool == Pool.YOUNG else moment.old_bytes
    return arena.space.used if pool == Pool.METADATA else code_cache.cache.used


def usage_at(pool: int, moment: Moment) -> Ref:
    """The free regions count as the old pool's."""
    used = used_at(pool, moment)
    if pool == Pool.OLD:
        return new_usage(options.initial_heap, used, moment.committed_bytes - moment.young_bytes, usage.max_bytes())
    return new_usage(0, used, 0, code_cache.reserved() if pool == Pool.CODE else UNDEFINED)


@native(POOL, "getUsage0", f"(){USAGE}")
def pool_usage(pool: Ref) -> Ref:
    return usage_at(POOL_NUMBER.get(pool), now())


@native(POOL, "getPeakUsage0", f"(){USAGE}")
def peak_usage(pool: Ref) -> Ref:
    committed = now().committed_bytes
    return usage_at(POOL_NUMBER.get(pool), Moment(0, log.young_peak, log.old_peak, committed))


@native(POOL, "resetPeakUsage0", "()V")
def reset_peak_usage(pool: Ref) -> None:
    if POOL_NUMBER.get(pool) == Pool.YOUNG:
        log.young_peak = 0
    elif POOL_NUMBER.get(pool) == Pool.OLD:
        log.old_peak = 0


@native(POOL, "getCollectionUsage0", f"(){USAGE}")
def usage_after_collection(pool: Ref) -> Ref:
    """Null is how a pool says that it is not collected."""
    number = POOL_NUMBER.get(pool)
    return usage_at(number, log.recent[(log.count - 1) % KEPT].after) if is_heap(number) else NULL


@native(COLLECTOR, "getCollectionCount", "()J")
def collection_count(collector: Ref) -> int:
    return usage.YOUNG_COUNT.value if MANAGER_NUMBER.get(collector) == YOUNG_COLLECTOR else usage.FULL_COUNT.value


@native(COLLECTOR, "getCollectionTime", "()J")
def collection_millis(collector: Ref) -> int:
    nanos = usage.YOUNG_NANOS.value if MANAGER_NUMBER.get(collector) == YOUNG_COLLECTOR else usage.FULL_NANOS.value
    return nanos // NANOS_PER_MILLI


@native(INFO_BUILDER, "getNumGcExtAttributes", f"({COLLECTOR_BEAN})I")
def extra_attribute_count(_builder: Ref, _collector: Ref) -> i32:
    return 1


@native(
    INFO_BUILDER,
    "fillGcAttributeInfo",
    f"({COLLECTOR_BEAN}I[Ljava/lang/String;[C[Ljava/lang/String;)V",
)
def describe_extra_attributes(
    _builder: Ref, _collector: Ref, _count: i32, names: Ref, kinds: Ref, meanings: Ref
) -> None:
    name, meaning = new_string("GcThreadCount"), new_string("Number of GC threads")
    store_element(names, 0, name)
    store_element(meanings, 0, meaning)
    elements(u16, kinds)[0] = ord("I")


@native(
    INFO_BUILDER,
    "getLastGcInfo0",
    f"({COLLECTOR_BEAN}I[Ljava/lang/Object;[C[{USAGE}[{USAGE})L{INFO.name};",
)
def last_collection(builder: Ref, collector: Ref) -> Ref:
    last = log.last_full if MANAGER_NUMBER.get(collector) == FULL_COLLECTOR else log.last_young
    return new_collection_info(builder, last) if last.number > 0 else NULL


def new_collection_info(builder: Ref, collection: Collection) -> Ref:
    before, after = collection.before, collection.after
    usages_before, usages_after = usages_at(before), usages_at(after)
    extras, thread_count = new_array(array_class_of(OBJECT.get()), 1), box(Kind.INT, u64(gang.size))
    store_element(extras, 0, thread_count)
    return construct(
        INFO.get(), INFO_CONSTRUCTOR, builder, collection.number, before.millis, after.millis, usages_before,
        usages_after, extras,
    )  # fmt: skip


def usages_at(moment: Moment) -> Ref:
    usages = new_array(array_class_of(USAGE_CLASS.get()), len(POOL_NAMES))
    for pool in range(len(POOL_NAMES)):
        pool_use = usage_at(pool, moment)
        store_element(usages, pool, pool_use)
    return usages


@native(MANAGEMENT, "getVerboseGC", "()Z")
def logs_collections(_bean: Ref) -> bool:
    return options.log_gc and is_standard(outputs.gc)


@native(MEMORY, "setVerboseGC", "(Z)V")
def set_collection_logging(_bean: Ref, is_on: bool) -> None:
    """A log that goes to a file is left on."""
    if is_on or is_standard(outputs.gc):
        options.log_gc, outputs.gc = is_on, libc.STDOUT
