"""The JDK's native libraries through which the boot loader reads."""

from __future__ import annotations

from typing import NoReturn

from samovar.lowlevel import Address, Span, libc, text_at, u8, write_text
from samovar.vm.launch.options import options


def refuse_to_start(reason: str) -> NoReturn:
    write_text(libc.STDOUT, f"Error occurred during initialization of VM\n{reason}\n")
    libc.exit_immediately(1)


def open_library(name: str) -> Address:
    library = libc.dlopen(f"{options.library_folder}/lib{name}.so", libc.RTLD_LAZY)
    if not library:
        refuse_to_start(f"Unable to load the {name} library: {text_at(libc.dlerror())}")
    return library


def function_in(library: Address, name: str) -> Address:
    function = libc.dlsym(library, name)
    if not function:
        refuse_to_start(f"The JDK's libraries lack {name}")
    return function


def not_found() -> Span[u8]:
    """What a reader gives for a missing file."""
    return Span[u8](Address.null(), 0)
