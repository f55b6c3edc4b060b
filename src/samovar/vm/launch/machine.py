"""How many processors and how much memory this process may use, within its affinity mask and its control groups."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Address, Struct, bit_count, libc, local_array, reinterpret, size_of, static, u64
from samovar.vm.launch.files import read_small_file
from samovar.vm.launch.flags import flag
from samovar.vm.launch.numbers import parse_number

USE_CONTAINER_SUPPORT = flag("UseContainerSupport", True, "Respect the memory and processor limits of control groups.")
ACTIVE_PROCESSOR_COUNT = flag("ActiveProcessorCount", -1, "Act as if there were this many processors, if positive.")
MAX_RAM = flag("MaxRAM", 0, "Act as if there were this much memory, if positive.")

AFFINITY_WORDS = 128
CONTROL_GROUPS = "/sys/fs/cgroup"


class Machine(Struct):
    processors: int
    memory: int
    is_limited: bool  # A control group leaves less than the machine has.

    def limit_memory(self, limit: str) -> None:
        """The texts of "no limit" are all malformed or huge."""
        size = parse_number(limit.strip())
        if 0 < size < self.memory:
            self.memory = size
            self.is_limited = True

    def limit_processors(self, quota_text: str, period_text: str) -> None:
        quota = parse_number(quota_text.strip())
        period = parse_number(period_text.strip())
        if quota > 0 and period > 0:
            self.processors = min(self.processors, (quota + period - 1) // period)
            self.is_limited = True


machine = static(Machine)


def measure_machine() -> None:
    machine.processors = allowed_processors()
    machine.memory = libc.sysconf(libc.SC_PHYS_PAGES) * libc.sysconf(libc.SC_PAGESIZE)
    if USE_CONTAINER_SUPPORT.value:
        for line in read_small_file("/proc/self/cgroup").split("\n"):
            _, _, membership = line.partition(":")
            controllers, _, group = membership.partition(":")
            if group:
                apply_limits(controllers, group)
    if ACTIVE_PROCESSOR_COUNT.value > 0:
        machine.processors = ACTIVE_PROCESSOR_COUNT.value
    if MAX_RAM.value > 0:
        machine.memory = MAX_RAM.value


def allowed_processors() -> int:
    mask = local_array(u64, AFFINITY_WORDS)
    if libc.sched_getaffinity(0, AFFINITY_WORDS * size_of(u64), reinterpret(Address, mask)) != 0:
        return max(libc.sysconf(libc.SC_NPROCESSORS_ONLN), 1)
    count = 0
    for index in range(AFFINITY_WORDS):
        count += bit_count(mask[index])
    return count


def apply_limits(controllers: str, group: str) -> None:
    """Version 2 has one hierarchy, which names no controller. Version 1 has one for each."""
    if not controllers:
        for folder in enclosing_folders(CONTROL_GROUPS, group):
            machine.limit_memory(read_small_file(f"{folder}/memory.max"))
            quota, _, period = read_small_file(f"{folder}/cpu.max").partition(" ")
            machine.limit_processors(quota, period)
    elif ",memory," in f",{controllers},":
        for folder in enclosing_folders(f"{CONTROL_GROUPS}/memory", group):
            machine.limit_memory(read_small_file(f"{folder}/memory.limit_in_bytes"))
    elif ",cpu," in f",{controllers},":
        for folder in enclosing_folders(f"{CONTROL_GROUPS}/cpu", group):
            quota = read_small_file(f"{folder}/cpu.cfs_quota_us")
            machine.limit_processors(quota, read_small_file(f"{folder}/cpu.cfs_period_us"))


def enclosing_folders(root: str, group: str) -> Iterator[str]:
    """A group's folder and those above it. In a container only the root may exist, and it is the container's own."""
    group = group.removesuffix("/")
    end = len(group)
    while end >= 0:
        yield root + group[:end]
        end = group.rfind("/", 0, end)
