"""How many live objects each class has, as `jmap -histo` shows it."""

from __future__ import annotations

from samovar.lowlevel import Dict, Inline, List, Struct, local, u8
from samovar.vm.heap.census import live_objects
from samovar.vm.heap.objects import size_of_object
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.texts import add_text
from samovar.vm.threads.safepoints import stopped_world

HEADING = f" num     #instances         #bytes  class name\n{'-' * 46}\n"


class Row(Struct):
    name: str
    count: int
    size: int


def figures(count: int, size: int) -> str:
    return f"{count}".rjust(14) + f"{size}".rjust(15)


def add_histogram(report: List[u8]) -> None:
    with local(List[Inline[Row]]) as rows, local(Dict[Class, int]) as positions, stopped_world():
        for instance in live_objects():
            klass = class_of(instance)
            if klass not in positions:
                positions[klass] = len(rows)
                rows.append_zeroed().name = f"{klass}"
            rows[positions[klass]].count += 1
            rows[positions[klass]].size += size_of_object(instance)
        rows.sort(key=lambda row: -row.size)
        add_text(report, HEADING)
        count = size = 0
        for position, row in enumerate(rows):
            add_text(report, f"{position + 1}:".rjust(5) + f"{figures(row.count, row.size)}  {row.name}\n")
            count, size = count + row.count, size + row.size
        add_text(report, f"Total{figures(count, size)}\n")
