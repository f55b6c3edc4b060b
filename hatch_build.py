"""Builds the VM into the wheel, so that an installed samovar needs no linker."""

import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # A checkout builds the VM when it is first run.
            return
        sys.path.insert(0, str(Path(self.root, "src")))
        from samovar.toolchain.library import PACKAGED_LIBRARY
        from samovar.toolchain.rebuilding import checkout_library

        build_data["force_include"][str(checkout_library())] = f"samovar/{PACKAGED_LIBRARY.name}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
