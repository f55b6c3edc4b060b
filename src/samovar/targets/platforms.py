"""What the graph's passes know about a target. It needs no back end, so any host can compile a graph for all five."""

from typing import NamedTuple


class Platform(NamedTuple):
    name: str
    is_big_endian: bool = False


PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform("x86_64"),
        Platform("aarch64"),
        Platform("riscv64"),
        Platform("ppc64le"),
        Platform("s390x", is_big_endian=True),
    )
}
