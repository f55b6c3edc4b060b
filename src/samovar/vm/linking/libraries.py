"""The JDK's native libraries through which the boot loader reads."""

from __future__ import annotations

from samovar.lowlevel import Address, Span, libc, text_at, u8
from samovar.vm.launch.options import options
from samovar.vm.launch.refusals import fail_initialization


def open_library(name: str) -> Address:
    library = libc.dlopen(f"{options.library_folder}/lib{name}.so", libc.RTLD_LAZY)
    if not library:
        fail_initialization(f"Unable to load the {name} library: {text_at(libc.dlerror())}")
    return library


def function_in(library: Address, name: str) -> Address:
    function = libc.dlsym(library, name)
    if not function:
        fail_initialization(f"The JDK's libraries lack {name}")
    return function


def not_found() -> Span[u8]:
    """What a reader gives for a missing file."""
    return Span[u8](Address.null(), 0)
