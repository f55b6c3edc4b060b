"""Finding the built VM: a folder with libjvm.so and the snippets that the compiler inlines.

A wheel carries one. A checkout builds its own whenever the VM's source has changed.
"""

import os
from pathlib import Path

from samovar.toolchain.cache import cache_folder
from samovar.toolchain.errors import SetupError

LIBRARY_NAME = "libjvm.so"
PACKAGE = Path(__file__).parent.parent
PACKAGED_LIBRARY = PACKAGE / "built"
CHECKOUT_BUILDS = PACKAGE.parent.parent / "build/library"


def find_library(target: str | None = None) -> Path:
    """$SAMOVAR_LIBRARY, else the installed build, else the checkout's. One for another machine is built on demand."""
    is_native, is_installed = target in (None, os.uname().machine), PACKAGED_LIBRARY.is_dir()
    if is_native and (chosen := os.environ.get("SAMOVAR_LIBRARY")):
        if not Path(chosen, LIBRARY_NAME).is_file():
            raise SetupError(f"SAMOVAR_LIBRARY is {chosen}, which has no {LIBRARY_NAME}")
        return Path(chosen).resolve()
    if is_native and is_installed:
        return PACKAGED_LIBRARY
    from samovar.toolchain.rebuilding import checkout_library, current_build  # Slow to import.

    if is_native:
        return checkout_library()
    return current_build((cache_folder() if is_installed else CHECKOUT_BUILDS.parent) / f"library-{target}", target)
