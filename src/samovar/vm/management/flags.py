"""The -XX flags, for HotSpotDiagnosticMXBean. None can be changed while the VM runs."""

from __future__ import annotations

from samovar.lowlevel import Ref, i32
from samovar.vm.heap.access import array_length, load_element, store_element
from samovar.vm.heap.strings import new_string, string_text
from samovar.vm.interpreter.calls import call_ref, construct
from samovar.vm.launch.flag_parser import all_flags, find_flag, flag_text
from samovar.vm.launch.flags import Flag
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.entry import native

FLAG = "com/sun/management/internal/Flag"
ORIGIN = "com/sun/management/VMOption$Origin"
FLAG_CLASS = KnownClass(FLAG)
CONSTRUCTOR = f"(Ljava/lang/String;Ljava/lang/Object;ZZL{ORIGIN};)V"
ORIGIN_NAMED = KnownClass(ORIGIN).method("valueOf", f"(Ljava/lang/String;)L{ORIGIN};")


@native(FLAG, "getInternalFlagCount", "()I")
def flag_count() -> i32:
    return len(all_flags)


@native(FLAG, "getFlags", f"([Ljava/lang/String;[L{FLAG};I)I")
def get_flags(names: Ref, results: Ref, _count: i32) -> i32:
    """With no names, all of them. Returns how many were found."""
    found = 0
    for index in range(array_length(results)):
        declared = find_flag(string_text(load_element(names, index))) if names else all_flags[index]
        if declared is not None:
            described = describe_flag(declared)
            store_element(results, index, described)
            found += 1
    return found


def describe_flag(declared: Flag) -> Ref:
    name = new_string(declared.name)
    value = new_string(flag_text(declared))
    origin = call_ref(ORIGIN_NAMED.get(), new_string("VM_CREATION" if declared.given else "DEFAULT"))
    return construct(FLAG_CLASS.get(), CONSTRUCTOR, name, value, False, False, origin)
