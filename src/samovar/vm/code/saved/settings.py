"""Whether code is saved, and where."""

from __future__ import annotations

from samovar.lowlevel import keep, libc, scratch_scope, text_at, variable
from samovar.vm.code.flags import COMPILE_ONLY, DUMP_METHODS, EXCLUDED_METHODS, LAST_COMPILATION
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import MIB, options
from samovar.vm.launch.properties import find_property

USE_SAVED_CODE = flag("UseSavedCode", True, "Install code that earlier runs compiled, and save what this one compiles.")
FOLDER = flag("CodeCacheDirectory", "", "Where saved code lies. By default `code` in samovar's cache folder.")
SIZE_LIMIT = flag("CodeCacheDirectoryLimit", 512 * MIB, "How large that folder may grow.")
PRINT_SAVED_CODE = flag("PrintSavedCode", False, "Print a line for each attempt to install saved code.")

DUMP_LAMBDAS = "jdk.invoke.LambdaMetafactory.dumpProxyClassFiles"  # It would show those that are linked ahead.
SWITCH = "SAMOVAR_SAVED_CODE"

FIRST_CALLS = 32  # Saved code is looked for this early.
FIRST_ARRIVALS = 256

folder = variable(str)  # Empty if nothing is saved.


def environment(name: str) -> str:
    value = libc.getenv(name)
    return text_at(value) if value else ""


def default_folder() -> str:
    """As `samovar.toolchain.cache` finds it."""
    if chosen := environment("SAMOVAR_CACHE"):
        return f"{chosen}/code"
    if caches := environment("XDG_CACHE_HOME"):
        return f"{caches}/samovar/code"
    return f"{environment('HOME')}/.cache/samovar/code" if environment("HOME") else ""


def choose_folder() -> None:
    """Flags that watch or limit the compiler are about what it does in this run."""
    from samovar.vm.code.conversation.process import settings

    is_watched = any(True for _ in settings()) or LAST_COMPILATION.given
    is_watched |= find_property(DUMP_LAMBDAS) is not None
    is_limited = DUMP_METHODS.given or COMPILE_ONLY.given or EXCLUDED_METHODS.given or options.wait_for_compiler
    is_wanted = USE_SAVED_CODE.value and (USE_SAVED_CODE.given or FOLDER.given or environment(SWITCH) != "off")
    if is_wanted and not options.interpret_only and not is_watched and (FOLDER.given or not is_limited):
        with scratch_scope():
            folder.value = keep(absolute(FOLDER.value if FOLDER.value else default_folder()))


def absolute(path: str) -> str:
    from samovar.vm.launch.paths import real_path

    return path if not path or path.startswith("/") else f"{real_path('.')}/{path}"


def is_saving() -> bool:
    return len(folder.value) > 0


def next_period(count: int, period: int) -> int:
    """How long until the interpreter next asks for code. Saved code is worth asking for early, at each doubling."""
    return min(max(count, 1), period) if is_saving() else period
