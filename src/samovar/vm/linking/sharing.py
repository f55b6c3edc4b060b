"""Class data sharing, as the class library sees it: there is no archive, and none is being written."""

from __future__ import annotations

from samovar.lowlevel import Ref, i32
from samovar.vm.exceptions import java_error
from samovar.vm.natives.entry import jvm_entry, jvm_leaf


@jvm_leaf("JVM_GetCDSConfigStatus")
def sharing_status() -> i32:
    return 0


@jvm_leaf("JVM_GetRandomSeedForDumping")
def seed_for_dumping() -> int:
    """Zero tells the library to choose its own."""
    return 0


@jvm_entry("JVM_InitializeFromArchive")
def initialize_from_archive(_klass: Ref) -> None:
    """A class whose statics stay null computes them itself."""


@jvm_entry("JVM_NeedsClassInitBarrierForCDS")
def needs_initialization_barrier(_klass: Ref) -> bool:
    return False


@jvm_entry("JVM_DumpClassListToFile")
@jvm_entry("JVM_DumpDynamicArchive")
def dump_archive(_path: Ref) -> None:
    raise java_error("java/lang/UnsupportedOperationException", "samovar does not write class data archives")
