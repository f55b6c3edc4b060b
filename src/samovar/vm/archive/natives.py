"""The archive, as `jdk.internal.misc.CDS` sees it."""

from __future__ import annotations

from samovar.lowlevel import Ref, i32
from samovar.vm.archive.contents import ModuleCall, mapped
from samovar.vm.archive.journal import Operation
from samovar.vm.archive.subgraphs import fill_from_archive, rebuilt_object
from samovar.vm.exceptions import java_error
from samovar.vm.launch.options import Sharing, options
from samovar.vm.linking.classes import Class
from samovar.vm.linking.modules import add_exports, add_exports_to_all, add_exports_to_unnamed, add_reads, define_module
from samovar.vm.natives.entry import jvm_entry, jvm_leaf

IS_DUMPING_STATIC_ARCHIVE = 1 << 2


@jvm_leaf("JVM_GetCDSConfigStatus")
def sharing_status() -> i32:
    """It never says that an archive is in use: the library would only look there for lambdas' classes."""
    return IS_DUMPING_STATIC_ARCHIVE if options.sharing == Sharing.DUMP else 0


@jvm_leaf("JVM_GetRandomSeedForDumping")
def seed_for_dumping() -> int:
    """Zero tells the library to choose its own."""
    return 0


@jvm_entry("JVM_InitializeFromArchive")
def initialize_from_archive(klass: Class) -> None:
    fill_from_archive(klass)


@jvm_entry("JVM_DefineArchivedModules")
def define_archived_modules(_platform_loader: Ref, _application_loader: Ref) -> None:
    if (header := mapped.value) is not None:
        for call in header.module_calls:
            repeat_call(call)


def repeat_call(call: ModuleCall) -> None:
    module, second, third = (
        rebuilt_object(call.arguments[0]),
        rebuilt_object(call.arguments[1]),
        rebuilt_object(call.arguments[2]),
    )
    match call.operation:
        case Operation.DEFINE | Operation.DEFINE_OPEN:
            define_module(
                module, call.operation == Operation.DEFINE_OPEN, second, third, rebuilt_object(call.arguments[3])
            )
        case Operation.READ:
            add_reads(module, second)
        case Operation.EXPORT:
            add_exports(module, second, third)
        case Operation.EXPORT_TO_ALL:
            add_exports_to_all(module, second)
        case Operation.EXPORT_TO_UNNAMED:
            add_exports_to_unnamed(module, second)


@jvm_entry("JVM_NeedsClassInitBarrierForCDS")
def needs_initialization_barrier(_klass: Ref) -> bool:
    return False


@jvm_entry("JVM_DumpClassListToFile")
@jvm_entry("JVM_DumpDynamicArchive")
def dump_archive(_path: Ref) -> None:
    raise java_error("java/lang/UnsupportedOperationException", "samovar's archive is written only by -Xshare:dump")
