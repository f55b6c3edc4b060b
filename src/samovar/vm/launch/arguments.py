"""The options that the launcher passes on, under HotSpot's names, read into `options`, flags and properties."""

from __future__ import annotations

from typing import NamedTuple

from samovar.lowlevel import List, keep, local, new
from samovar.vm.code.flags import COMPILE_ONLY
from samovar.vm.heap.strings import COMPACT
from samovar.vm.launch import sizes
from samovar.vm.launch.compile_commands import read_compile_command, read_compile_only
from samovar.vm.launch.flag_parser import IGNORE_UNRECOGNIZED, find_flag, list_flags, print_flags, set_flag
from samovar.vm.launch.flags import flag
from samovar.vm.launch.logs import PRINT_GC, log_gc_to, read_log_option
from samovar.vm.launch.machine import machine, measure_machine
from samovar.vm.launch.options import KIB, AssertionRule, ModulePatch, Sharing, options
from samovar.vm.launch.paths import find_compiler, find_java_home
from samovar.vm.launch.properties import (
    add_numbered_property,
    set_default_properties,
    set_fixed_properties,
    set_property,
)
from samovar.vm.launch.refusals import fail_initialization, refuse, refuse_unsupported, warn
from samovar.vm.launch.sources import gather_options

AUTO_BOX_CACHE_MAX = flag("AutoBoxCacheMax", 128, "The largest Integer that boxing takes from a cache.")
BACKGROUND_COMPILATION = flag("BackgroundCompilation", True, "Off, it is the same as -Xbatch.")
VERIFY_LOCAL = flag("BytecodeVerificationLocal", False, "The same as -Xverify:all.")
VERIFY_REMOTE = flag("BytecodeVerificationRemote", True, "Off, it is the same as -Xverify:none.")
MAX_DIRECT_MEMORY_SIZE = flag("MaxDirectMemorySize", 0, "The limit on direct buffers. By default, the heap's limit.")
PRINT_FLAGS_FINAL = flag("PrintFlagsFinal", False, "Print every flag and its value at start-up.")
TIERED_STOP_AT_LEVEL = flag("TieredStopAtLevel", 4, "At 0, the same as -Xint. There is one compiler for all others.")


class ModuleOption(NamedTuple):
    """An option that the class library reads, as a property, when it builds the boot layer."""

    name: str
    property_name: str
    repeats: bool


MODULE_OPTIONS = (
    ModuleOption("--add-exports", "jdk.module.addexports", True),
    ModuleOption("--add-modules", "jdk.module.addmods", True),
    ModuleOption("--add-opens", "jdk.module.addopens", True),
    ModuleOption("--add-reads", "jdk.module.addreads", True),
    ModuleOption("--enable-native-access", "jdk.module.enable.native.access", True),
    ModuleOption("--illegal-native-access", "jdk.module.illegal.native.access", False),
    ModuleOption("--limit-modules", "jdk.module.limitmods", False),
    ModuleOption("--module-path", "jdk.module.path", False),
    ModuleOption("--patch-module", "jdk.module.patch", True),
    ModuleOption("--upgrade-module-path", "jdk.module.upgrade.path", False),
)
LAUNCHER_PROPERTIES = ("-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher")
FAILURES_WITH_XCOMP = 200
REMOVED_PROPERTIES = ("java.ext.dirs", "java.endorsed.dirs")


def read_arguments(given: List[str], ignore_unrecognized: bool) -> None:
    """Raises Refusal."""
    with local(List[str]) as arguments:
        gather_options(given, arguments)
        IGNORE_UNRECOGNIZED.value = ignore_unrecognized or "-XX:+IgnoreUnrecognizedVMOptions" in arguments
        list_flags()
        set_default_properties()
        for option in arguments:
            read_option(option)
            if not any(option.startswith(prefix) for prefix in LAUNCHER_PROPERTIES):
                options.arguments.append(option)
    settle_options()


def read_option(option: str) -> None:
    if option.startswith("-D"):
        define_property(option[len("-D") :])
    elif option.startswith("-XX:CompileCommand="):
        read_compile_command(option.partition("=")[2])
    elif option.startswith("-XX:CompileOnly="):
        read_compile_only(option.partition("=")[2])
    elif option.startswith("-XX:"):
        set_flag(option[len("-XX:") :])
    elif not (read_long_option(option) or read_size(option) or read_switch(option) or IGNORE_UNRECOGNIZED.value):
        raise refuse(f"Unrecognized option: {option}")


def define_property(definition: str) -> None:
    name, _, value = definition.partition("=")
    for index in range(len(MODULE_OPTIONS)):
        reserved = MODULE_OPTIONS[index].property_name
        if name == reserved or name.startswith(f"{reserved}."):
            warn(f"ignoring the property {name}, which is reserved: use {MODULE_OPTIONS[index].name}")
            return
    if name in REMOVED_PROPERTIES and value not in ("", '""'):
        raise refuse(f"-D{definition} is not supported.  Use -classpath instead.")
    if name.startswith("com.sun.management") and not options.management_agent:
        options.management_agent = True
        add_numbered_property("jdk.module.addmods", "jdk.management.agent")
    set_property(name, value)


def read_long_option(option: str) -> bool:
    name, equals, value = option.partition("=")
    if not equals:
        return False
    if name == "--patch-module":
        add_module_patch(value)
    for index in range(len(MODULE_OPTIONS)):
        known = MODULE_OPTIONS[index]
        if name == known.name:
            if known.repeats:
                add_numbered_property(known.property_name, value)
            else:
                set_property(known.property_name, value)
            return True
    match name:
        case "--finalization":
            if value != "enabled" and value != "disabled":
                raise refuse(f"Invalid finalization value '{value}', must be 'disabled' or 'enabled'.")
            options.finalization_enabled = value == "enabled"
        case "--sun-misc-unsafe-memory-access":
            if value not in ("allow", "warn", "debug", "deny"):
                raise refuse(f"Value specified to {name} not recognized: '{value}'")
            set_property("sun.misc.unsafe.memory.access", value)
        case "--illegal-access":
            warn(f"ignoring {option}, which Java no longer has")
        case _:
            return False
    return True


def add_module_patch(patch: str) -> None:
    module, equals, path = patch.partition("=")
    if not equals:
        raise refuse("Missing '=' after module name")
    if module == "java.base" and any(earlier.module == module for earlier in options.module_patches):
        fail_initialization("Cannot specify java.base more than once to --patch-module")
    options.module_patches.append(new(ModulePatch, module=keep(module), path=path))


def read_size(option: str) -> bool:
    match option[: len("-Xmx")]:
        case "-Xmx":
            sizes.set_size(sizes.MAX_HEAP_SIZE, option, "maximum heap", 1)
        case "-Xms":
            sizes.set_size(sizes.INITIAL_HEAP_SIZE, option, "initial heap", 0)
        case "-Xmn":
            sizes.set_size(sizes.MAX_NEW_SIZE, option, "initial young generation", 1)
        case "-Xss":
            sizes.set_size(sizes.THREAD_STACK_SIZE, option, "thread stack", 0)
            sizes.THREAD_STACK_SIZE.value = -(-sizes.THREAD_STACK_SIZE.value // KIB)
        case _:
            return False
    return True


def read_switch(option: str) -> bool:
    """An option that is a name, perhaps with a colon and a value."""
    name, colon, value = option.partition(":")
    match name:
        case "-ea" | "-enableassertions" | "-da" | "-disableassertions":
            if colon:
                add_assertion_rule(value, enabled=name.startswith("-e"))
            else:
                options.user_assertions = name.startswith("-e")
        case "-Xlog":
            read_log_option(value)
        case "-Xbootclasspath/a":
            options.boot_class_path = keep(f"{options.boot_class_path}:{value}".strip(":"))
        case "-Xbootclasspath" | "-Xbootclasspath/p":
            raise refuse(f"{name} is no longer a supported option.")
        case "-javaagent":
            options.java_agents.append(keep(value))
            add_numbered_property("jdk.module.addmods", "java.instrument")
        case "-agentlib" | "-agentpath":
            raise refuse_unsupported(option, "native agents")
        case "-Xloggc":
            log_gc_to(value)
        case _:
            return read_plain_switch(option)
    return True


def read_plain_switch(option: str) -> bool:
    match option:
        case "-Xint" | "-Xmixed" | "-Xcomp":
            options.interpret_only = option == "-Xint"
            options.compile_everything = option == "-Xcomp"
        case "-Xbatch":
            BACKGROUND_COMPILATION.value = False
        case "-esa" | "-enablesystemassertions" | "-dsa" | "-disablesystemassertions":
            options.system_assertions = option.startswith("-e")
        case "-Xverify" | "-Xverify:all" | "-Xverify:remote" | "-Xverify:none":
            VERIFY_LOCAL.value = option == "-Xverify" or option == "-Xverify:all"
            VERIFY_REMOTE.value = option != "-Xverify:none"
        case "-verbose" | "-verbose:class":
            options.log_class_loading = True
        case "-verbose:gc":
            PRINT_GC.value = True
        case "--enable-preview":
            options.preview_enabled = True
        case "-Xrs":
            options.reduce_signal_usage = True
        case "-verbose:jni" | "-verbose:module" | "-Xcheck:jni":
            warn(f"ignoring {option}, a report that samovar does not write")
        case "-Xshare:dump":
            options.sharing = Sharing.DUMP
        case "-Xshare:auto":
            options.sharing = Sharing.AUTO
        case "-Xshare:on":
            options.sharing = Sharing.ON
        case "-Xshare:off":
            options.sharing = Sharing.OFF
        case "-Xnoclassgc" | "-Xdebug":
            pass
        case _:
            if option.startswith("-Xrun"):
                raise refuse_unsupported(option, "native agents")
            return False
    return True


def add_assertion_rule(subject: str, enabled: bool) -> None:
    name = keep(subject.removesuffix("...").replace(".", "/"))
    options.assertion_rules.append(new(AssertionRule, name=name, is_package=subject.endswith("..."), enabled=enabled))


def set_unless_given(name: str, value: int) -> None:
    if (declared := find_flag(name)) is not None and not declared.given:
        set_flag(f"{name}={value}")


def settle_options() -> None:
    """Work out what follows from the options as a whole."""
    find_java_home()
    measure_machine()
    sizes.settle_sizes()
    options.processors = machine.processors
    options.verify_boot_classes = VERIFY_LOCAL.value
    options.verify_other_classes = VERIFY_LOCAL.value or VERIFY_REMOTE.value
    options.log_gc = PRINT_GC.value
    options.wait_for_compiler = options.compile_everything or not BACKGROUND_COMPILATION.value
    if options.compile_everything:
        set_unless_given("CompileThreshold", 1)
    if options.compile_everything and not COMPILE_ONLY.given:
        # First code knows no branch and has little resolved. To replace it at each failure would take many minutes.
        set_unless_given("ToleratedFailures", FAILURES_WITH_XCOMP)
    if not COMPACT.value:
        options.sharing = Sharing.OFF  # The archive holds compact ones.
    if TIERED_STOP_AT_LEVEL.value == 0:
        options.interpret_only = True
    if not options.interpret_only:
        find_compiler()
    if MAX_DIRECT_MEMORY_SIZE.given:
        set_property("sun.nio.MaxDirectMemorySize", f"{MAX_DIRECT_MEMORY_SIZE.value}")
    if AUTO_BOX_CACHE_MAX.given:
        set_property("java.lang.Integer.IntegerCache.high", f"{AUTO_BOX_CACHE_MAX.value}")
    set_fixed_properties()
    if PRINT_FLAGS_FINAL.value:
        print_flags()
