"""The memory bean, the pools and their managers.

The generations share one set of regions and have no fixed sizes, so the heap is one pool, with two collectors. Class
metadata and compiled code are the other two. No pool has thresholds.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from samovar.lowlevel import NULL, Ptr, Ref, i32, reinterpret, static_array
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.code import cache as code_cache
from samovar.vm.heap import usage
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.regions import REGION_SIZE
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.heap.space import space as heap_space
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import construct
from samovar.vm.launch.clock import NANOS_PER_MILLI
from samovar.vm.launch.options import options
from samovar.vm.linking import arena
from samovar.vm.linking.classes import Class, boot_loader
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loading import try_load_class
from samovar.vm.management.runtime import MANAGEMENT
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

USAGE_CLASS = KnownClass("java/lang/management/MemoryUsage")
POOL_CLASS, MANAGER_CLASS, COLLECTOR_CLASS = KnownClass(POOL), KnownClass(MANAGER), KnownClass(COLLECTOR)
POOL_ARRAY, MANAGER_ARRAY = KnownClass(POOLS), KnownClass(MANAGERS)
EXTENDED_COLLECTOR_NAME = known_symbol(EXTENDED_COLLECTOR)
POOL_NUMBER = POOL_CLASS.injected("pool", "I")
MANAGER_NUMBER = MANAGER_CLASS.injected("manager", "I")

UNDEFINED = -1


class Pool(IntEnum):
    HEAP = 0
    METADATA = 1
    CODE = 2


class Manager(NamedTuple):
    name: str
    pool: int


POOL_NAMES = ("Heap", "Metaspace", "CodeCache")
YOUNG_COLLECTOR = 0
ALL_MANAGERS = (
    Manager("samovar Young", Pool.HEAP),
    Manager("samovar Full", Pool.HEAP),
    Manager("Metaspace Manager", Pool.METADATA),
    Manager("CodeCacheManager", Pool.CODE),
)

_pools = static_array(int, len(POOL_NAMES))  # Each bean's Root, once it is made.
_managers = static_array(int, len(ALL_MANAGERS))


def publish(slot: Ptr[int], bean: Ref) -> None:
    """The first thread's bean wins."""
    root = global_roots.add(bean)
    if slot.compare_exchange(0, reinterpret(int, root)) != 0:
        root.release()


def pool_bean(number: int) -> Ref:
    if not _pools[number]:
        name = new_string(POOL_NAMES[number])
        bean = construct(POOL_CLASS.get(), "(Ljava/lang/String;ZJJ)V", name, number == Pool.HEAP, UNDEFINED, UNDEFINED)
        POOL_NUMBER.set(bean, number)
        publish(_pools + number, bean)
    return reinterpret(Root, _pools[number]).get()


def manager_bean(number: int) -> Ref:
    if not _managers[number]:
        klass = collector_class() if ALL_MANAGERS[number].pool == Pool.HEAP else MANAGER_CLASS.get()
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
    pool = ALL_MANAGERS[MANAGER_NUMBER.get(manager)].pool
    return pools_between(pool, pool + 1)


@native(POOL, "getMemoryManagers0", f"(){MANAGERS}")
def managers_of(pool: Ref) -> Ref:
    first = end = 0
    for manager in ALL_MANAGERS:
        first += 1 if manager.pool < POOL_NUMBER.get(pool) else 0
        end += 1 if manager.pool <= POOL_NUMBER.get(pool) else 0
    return managers_between(first, end)


def new_usage(initial: int, used: int, committed: int, most: int) -> Ref:
    """The figures are read at different moments, and MemoryUsage insists that they are in order."""
    committed = max(committed, used)
    return construct(USAGE_CLASS.get(), "(JJJJ)V", initial, used, committed, most if most < 0 else max(most, committed))


def heap_usage(used: int) -> Ref:
    return new_usage(options.initial_heap, used, usage.committed_bytes(), usage.max_bytes())


def code_bytes() -> int:
    return code_cache.cache.top - code_cache.memory if code_cache.cache.top else 0


@native(MEMORY, "getMemoryUsage0", f"(Z){USAGE}")
def memory_usage(_bean: Ref, of_heap: bool) -> Ref:
    if of_heap:
        return heap_usage(usage.used_bytes())
    return new_usage(0, arena.space.used + code_bytes(), 0, UNDEFINED)


@native(POOL, "getUsage0", f"(){USAGE}")
def pool_usage(pool: Ref) -> Ref:
    if POOL_NUMBER.get(pool) == Pool.HEAP:
        return heap_usage(usage.used_bytes())
    if POOL_NUMBER.get(pool) == Pool.METADATA:
        return new_usage(0, arena.space.used, 0, UNDEFINED)
    return new_usage(0, code_bytes(), 0, code_cache.CAPACITY)


@native(POOL, "getPeakUsage0", f"(){USAGE}")
def peak_usage(pool: Ref) -> Ref:
    """The other pools only grow."""
    if POOL_NUMBER.get(pool) == Pool.HEAP:
        return heap_usage(min(heap_space.peak_used * REGION_SIZE, usage.max_bytes()))
    return pool_usage(pool)


@native(POOL, "resetPeakUsage0", "()V")
def reset_peak_usage(pool: Ref) -> None:
    if POOL_NUMBER.get(pool) == Pool.HEAP:
        heap_space.peak_used = heap_space.used


@native(POOL, "getCollectionUsage0", f"(){USAGE}")
def usage_after_collection(_pool: Ref) -> Ref:
    """Null is how a pool says that it does not keep this."""
    return NULL


@native(COLLECTOR, "getCollectionCount", "()J")
def collection_count(collector: Ref) -> int:
    return usage.YOUNG_COUNT.value if MANAGER_NUMBER.get(collector) == YOUNG_COLLECTOR else usage.FULL_COUNT.value


@native(COLLECTOR, "getCollectionTime", "()J")
def collection_millis(collector: Ref) -> int:
    nanos = usage.YOUNG_NANOS.value if MANAGER_NUMBER.get(collector) == YOUNG_COLLECTOR else usage.FULL_NANOS.value
    return nanos // NANOS_PER_MILLI


@native(INFO_BUILDER, "getNumGcExtAttributes", f"({COLLECTOR_BEAN})I")
def extra_attribute_count(_builder: Ref, _collector: Ref) -> i32:
    return 0


@native(
    INFO_BUILDER,
    "fillGcAttributeInfo",
    f"({COLLECTOR_BEAN}I[Ljava/lang/String;[C[Ljava/lang/String;)V",
)
@native(EXTENDED_COLLECTOR, "setNotificationEnabled", "(Lcom/sun/management/GarbageCollectorMXBean;Z)V")
def do_nothing() -> None:
    """The collectors have no attributes of their own, and say that they send no notifications."""


@native(
    INFO_BUILDER,
    "getLastGcInfo0",
    f"({COLLECTOR_BEAN}I[Ljava/lang/Object;[C[{USAGE}[{USAGE})Lcom/sun/management/GcInfo;",
)
def last_collection() -> Ref:
    """Null is how a collector says that it has no such record."""
    return NULL


@native(MANAGEMENT, "getVerboseGC", "()Z")
def logs_collections(_bean: Ref) -> bool:
    return options.log_gc


@native(MEMORY, "setVerboseGC", "(Z)V")
def set_collection_logging(_bean: Ref, is_on: bool) -> None:
    options.log_gc = is_on
