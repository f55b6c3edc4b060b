"""The calls by which `java.lang.Module` tells the VM of the boot layer.

With an archived boot layer the library makes none of them. So they are recorded, and made again at each start.
"""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import NULL, Inline, List, Ref, Struct, static
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.launch.options import Sharing, options

ARGUMENT_COUNT = 4


class Operation(IntEnum):
    DEFINE = 0
    DEFINE_OPEN = 1
    READ = 2
    EXPORT = 3
    EXPORT_TO_ALL = 4
    EXPORT_TO_UNNAMED = 5


class Journal(Struct):
    operations: Inline[List[Operation]]
    arguments: Inline[List[Root]]  # ARGUMENT_COUNT for each operation.


journal = static(Journal)


def record_call(operation: Operation, module: Ref, second: Ref, third: Ref = NULL, fourth: Ref = NULL) -> None:
    if options.sharing == Sharing.DUMP:
        journal.operations.append(operation)
        journal.arguments.append(global_roots.add(module))
        journal.arguments.append(global_roots.add(second))
        journal.arguments.append(global_roots.add(third))
        journal.arguments.append(global_roots.add(fourth))
