"""Rewrites the table that ends docs/flags.md from the declarations of the flags. `make docs` runs it."""

import importlib
import sys
from pathlib import Path

from samovar.vm.launch.flags import DECLARATIONS

HEADING = "| Flag | Default | Meaning |\n|---|---|---|\n"


def flag_table() -> str:
    importlib.import_module("samovar.vm.launch.missing")  # It imports every module of the VM.
    rows = []
    for name, (_, default, meaning) in sorted(DECLARATIONS.items()):
        shown = ("on" if default else "off") if isinstance(default, bool) else default
        rows.append(f"| `{name}` | {shown} | {meaning} |\n")
    return HEADING + "".join(rows)


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(page.read_text().partition(HEADING)[0] + flag_table())
