"""How many live objects each class has, as `jmap -histo` shows it."""

from __future__ import annotations

from samovar.lowlevel import Address, Dict, Inline, List, Struct, c_callable, i32, local, reinterpret, size_of, u8
from samovar.vm.code.saved.files import qsort
from samovar.vm.heap.census import live_objects
from samovar.vm.heap.objects import size_of_object
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.management.reports import add_text
from samovar.vm.threads.safepoints import stopped_world

HEADING = f" num     #instances         #bytes  class name\n{'-' * 46}\n"


class Row(Struct):
    name: str
    count: int
    size: int


@c_callable
def larger_first(first: Address, second: Address) -> i32:
    return max(-1, min(reinterpret(Row, second).size - reinterpret(Row, first).size, 1))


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
        qsort(reinterpret(Address, rows.span.start), len(rows), size_of(Row), larger_first)
        add_text(report, HEADING)
        count = size = 0
        for position, row in enumerate(rows):
            add_text(report, f"{position + 1}:".rjust(5) + f"{figures(row.count, row.size)}  {row.name}\n")
            count, size = count + row.count, size + row.size
        add_text(report, f"Total{figures(count, size)}\n")
