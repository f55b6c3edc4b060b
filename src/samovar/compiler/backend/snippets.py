"""The VM's snippets, as the build left them: text templates that are inlined by filling them in."""

import json
from pathlib import Path
from typing import NamedTuple

from samovar.spec.blob import Referent, Routine

FILE_NAME = "snippets.json"
C_FUNCTIONS = {
    routine.name.lower(): (Referent.ROUTINE, int(routine)) for routine in Routine if routine >= Routine.MEMCPY
}


class Template(NamedTuple):
    """In `text` and `result`, {0} is the first argument, {p} prefixes each name, and {here} is the caller's block."""

    text: str
    result: str
    last_label: str  # Empty if it is all one block.
    context: str  # "thread" or "mutator", if the first parameter is one.
    parameter_types: list[str]
    result_type: str
    declarations: list[str]


class Snippets:
    def __init__(self, library_folder: Path) -> None:
        content = json.loads((library_folder / FILE_NAME).read_text())
        self.machine_name: str = content["machine"]
        self.referents = C_FUNCTIONS | {name: (Referent.LIBRARY, offset) for name, offset in content["offsets"].items()}
        self._templates = {name: Template(*fields) for name, fields in content["templates"].items()}

    def __getitem__(self, name: str) -> Template:
        return self._templates[name]


def alias_tag(name: str) -> str:
    """TBAA metadata. Accesses with different names never alias."""
    node = f'!{{!"{name}", !{{!"java"}}, i64 0}}'
    return f"!{{{node}, {node}, i64 0}}"
