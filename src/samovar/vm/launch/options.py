"""What the command line asked for, apart from -XX flags (flags.py) and system properties (properties.py).

`arguments.py` fills it in before the VM boots; only the logging switches change afterwards. Its strings last for
good, and each is followed by a zero byte.
"""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import Inline, List, Struct, static

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30

HEAP_LIMIT = 28 * GIB  # References are 32 bits, and the heap lies between 4 and 32 GiB.
DEFAULT_STACK_SIZE = MIB


class AssertionRule(Struct):
    """One -ea:NAME or -da:NAME. A later rule wins over an earlier one."""

    name: str  # With slashes. A package's has no trailing dots, and the unnamed package's is empty.
    is_package: bool
    enabled: bool


class ModulePatch(Struct):
    """One --patch-module."""

    module: str
    path: str  # Folders and jars, separated by colons.


class Sharing(IntEnum):
    """What -Xshare says to do with the start-up archive."""

    AUTO = 0
    ON = 1
    OFF = 2
    DUMP = 3


class Options(Struct):
    interpret_only: bool  # -Xint
    compile_everything: bool  # -Xcomp
    wait_for_compiler: bool  # -Xcomp or -Xbatch: a thread that asks for a compilation waits for it.

    max_heap: int  # -Xmx. Never zero: by default a quarter of the memory that the process may use.
    initial_heap: int  # -Xms, or zero.
    young_size: int  # -Xmn, or zero.
    stack_size: int  # -Xss. Never zero.
    log_gc: bool  # -Xlog:gc or -verbose:gc
    log_class_loading: bool  # -Xlog:class+load or -verbose:class

    verify_boot_classes: bool  # -Xverify:all
    verify_other_classes: bool  # Unless -Xverify:none.
    sharing: Sharing
    preview_enabled: bool  # --enable-preview
    finalization_enabled: bool  # Unless --finalization=disabled.
    management_agent: bool  # -Dcom.sun.management.jmxremote and its kin.
    reduce_signal_usage: bool  # -Xrs

    user_assertions: bool  # -ea
    system_assertions: bool  # -esa
    assertion_rules: Inline[List[AssertionRule]]

    java_home: str
    is_debian_jdk: bool  # Or that of a distribution derived from it.
    library_folder: str  # Where libjava.so and the `modules` image lie.
    boot_class_path: str  # -Xbootclasspath/a: folders and jars, separated by colons.
    java_agents: Inline[List[str]]  # What follows each -javaagent: a jar, and perhaps `=` and options.
    module_patches: Inline[List[ModulePatch]]
    compiler_command: Inline[List[str]]  # The words that start the compiler's process. Empty if there is none.

    arguments: Inline[List[str]]  # The options as given, for RuntimeMXBean.getInputArguments.
    processors: int  # How many this process may use.
    start_nanos: int  # The monotonic clock when the VM was created.
    start_epoch_nanos: int


options = static(Options, finalization_enabled=True, stack_size=DEFAULT_STACK_SIZE)
