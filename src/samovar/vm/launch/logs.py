"""-Xlog: which of the two logs are wanted, and where each goes."""

from __future__ import annotations

from samovar.lowlevel import Struct, libc, static, text_at, write_text
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.launch.refusals import refuse, warn

PRINT_GC = flag("PrintGC", False, "The same as -Xlog:gc.")
TO_STDERR = flag("DisplayVMOutputToStderr", False, "Write thread dumps and notices of failure to standard error.")
FILE_MODE = 0o666


class Outputs(Struct):
    """Descriptors. Zero stands for the standard output."""

    gc: int
    class_loading: int
    is_partial: bool  # Of the logs that `class+load*` names, the options want only some.


outputs = static(Outputs)


def write_log(output: int, line: str) -> None:
    write_text(output if output else libc.STDOUT, line)


def write_notice(text: str) -> None:
    write_text(libc.STDERR if TO_STDERR.value else libc.STDOUT, text)


def is_standard(output: int) -> bool:
    return output in (0, libc.STDOUT)


def read_log_option(setting: str) -> None:
    """-Xlog:SELECTIONS[:OUTPUT...], where a selection is TAGS[*][=LEVEL]."""
    selections, _, rest = setting.partition(":")
    name, _, _ = rest.removeprefix("file=").removeprefix('"').partition('"' if '"' in rest else ":")
    for selection in selections.split(","):
        tags, _, level = selection.partition("=")
        is_family, tags = tags.endswith("*"), tags.removesuffix("*")
        is_wanted = level not in ("off", "error", "warning") and tags != "disable"
        if tags in ("gc", "all", "disable"):
            PRINT_GC.value = is_wanted
            if is_wanted:
                outputs.gc = open_log(name)
        if tags.startswith("class+load"):
            outputs.is_partial = not is_family if tags == "class+load" else outputs.is_partial or not is_wanted
        if tags in ("class+load", "all", "disable"):
            options.log_class_loading = is_wanted
            if is_wanted:
                outputs.class_loading = open_log(name)
        if is_wanted and tags not in ("gc", "class+load", "all"):
            warn(f"ignoring -Xlog:{selection}: samovar logs only gc and class+load")


def log_gc_to(name: str) -> None:
    PRINT_GC.value = True
    outputs.gc = open_log(name)


def open_log(name: str) -> int:
    """A file is appended to, so that an earlier run's log is kept."""
    if name in ("", "stdout", "stderr"):
        return libc.STDERR if name == "stderr" else libc.STDOUT
    path = name.replace("%p", f"{libc.getpid()}")
    descriptor = libc.open(path, libc.O_WRONLY | libc.O_CREAT | libc.O_APPEND | libc.O_CLOEXEC, FILE_MODE)
    if descriptor < 0:
        raise refuse(f"Error opening log file '{path}': {text_at(libc.strerror(libc.errno()))}")
    return descriptor
