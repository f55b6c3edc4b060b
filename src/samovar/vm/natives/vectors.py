"""What the incubating vector API asks of the VM. Its operations run as the Java that the class library has for them."""

from __future__ import annotations

from samovar.lowlevel import Ref, i32
from samovar.vm.heap.strings import new_string
from samovar.vm.natives.entry import native

SUPPORT = "jdk/internal/vm/vector/VectorSupport"
UNSUPPORTED = -1


@native(SUPPORT, "registerNatives", "()I")
def register_natives() -> i32:
    """They are found by name."""
    return 0


@native(SUPPORT, "getMaxLaneCount", "(Ljava/lang/Class;)I")
def most_lanes(_element_class: Ref) -> i32:
    """This is how a VM says that it has no vector instructions for the API, which then prefers its smallest shape."""
    return UNSUPPORTED


@native(SUPPORT, "getCPUFeatures", "()Ljava/lang/String;")
def processor_features() -> Ref:
    return new_string("")
