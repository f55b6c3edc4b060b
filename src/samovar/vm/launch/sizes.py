"""The sizes of the heap and of stacks: their options, limits and defaults."""

from __future__ import annotations

from samovar.lowlevel import Address, libc, local_array
from samovar.vm.launch.flags import NumberFlag, flag
from samovar.vm.launch.machine import machine
from samovar.vm.launch.numbers import parse_number
from samovar.vm.launch.options import GIB, HEAP_LIMIT, KIB, MIB, options
from samovar.vm.launch.refusals import fail_initialization, refuse

MAX_HEAP_SIZE = flag("MaxHeapSize", 0, "The same as -Xmx.")
INITIAL_HEAP_SIZE = flag("InitialHeapSize", 0, "The same as -Xms.")
NEW_SIZE = flag("NewSize", 0, "The same as -Xmn, unless MaxNewSize is given.")
MAX_NEW_SIZE = flag("MaxNewSize", 0, "The same as -Xmn.")
THREAD_STACK_SIZE = flag("ThreadStackSize", 0, "The same as -Xss, in KiB.")
MAX_RAM_PERCENTAGE = flag("MaxRAMPercentage", "25", "Without -Xmx, the share of memory that the heap may take.")

SMALLEST_HEAP = 2 * MIB
SMALLEST_STACK = 144 * KIB
LARGEST_STACK = GIB
SMALL_MACHINE_HEAP = 128 * MIB  # The default heap is this large if that leaves half of the memory.


def set_size(size_flag: NumberFlag, option: str, what: str, smallest: int) -> None:
    """`option` is four characters, as in -Xmx, and then the size."""
    size = parse_number(option[len("-Xmx") :])
    if size < smallest:
        raise refuse(f"Invalid {what} size: {option}")
    size_flag.value = size
    size_flag.given = True


def settle_sizes() -> None:
    """Check the sizes against each other, and choose those that were not given."""
    options.initial_heap = max(INITIAL_HEAP_SIZE.value, 0)
    if not MAX_HEAP_SIZE.value:
        MAX_HEAP_SIZE.value = max(default_heap_size(), options.initial_heap)
    options.max_heap = MAX_HEAP_SIZE.value
    if options.max_heap > HEAP_LIMIT:
        fail_initialization(
            f"A heap of {options.max_heap // MIB} MiB is too large: samovar's limit is {HEAP_LIMIT // GIB} GiB"
        )
    if options.max_heap < SMALLEST_HEAP:
        fail_initialization("Too small maximum heap")
    if options.initial_heap > options.max_heap:
        fail_initialization("Initial heap size set to a larger value than the maximum heap size")
    options.young_size = max(MAX_NEW_SIZE.value if MAX_NEW_SIZE.given else NEW_SIZE.value, 0)

    if not 0 <= THREAD_STACK_SIZE.value <= LARGEST_STACK // KIB:
        raise refuse(f"Invalid thread stack size: the most that is allowed is {LARGEST_STACK // KIB}k")
    if THREAD_STACK_SIZE.value:
        options.stack_size = THREAD_STACK_SIZE.value * KIB
    if options.stack_size < SMALLEST_STACK:
        raise refuse(f"The Java thread stack size specified is too small. Specify at least {SMALLEST_STACK // KIB}k")


def default_heap_size() -> int:
    end = local_array(Address, 1)
    percentage = libc.strtod(MAX_RAM_PERCENTAGE.value, end)
    if not MAX_RAM_PERCENTAGE.value or end[0][0] != 0 or not 0.0 <= percentage <= 100.0:
        raise refuse(f"Improperly specified VM option 'MaxRAMPercentage={MAX_RAM_PERCENTAGE.value}'")
    share = int(float(machine.memory) * percentage / 100.0)
    return min(max(share, min(machine.memory // 2, SMALL_MACHINE_HEAP)), HEAP_LIMIT)
