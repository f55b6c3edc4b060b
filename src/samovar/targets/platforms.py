"""What the graph's passes know about a target. It needs no back end, so any host can compile a graph for all five."""

from typing import NamedTuple

from samovar.targets import MACHINE_NAMES, machine_named


class Platform(NamedTuple):
    name: str
    is_big_endian: bool = False


PLATFORMS = {name: Platform(name, machine_named(name).is_big_endian) for name in MACHINE_NAMES}
