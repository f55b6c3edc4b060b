"""The -XX flags, for HotSpotDiagnosticMXBean. None can be changed while the VM runs."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, i32
from samovar.vm.heap.access import array_length, load_element, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.strings import new_string, string_text
from samovar.vm.interpreter.calls import call_ref, construct
from samovar.vm.launch.flag_parser import all_flags, find_flag, flag_text
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.common import STRING
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.entry import native, required

FLAG = "com/sun/management/internal/Flag"
ORIGIN = "com/sun/management/VMOption$Origin"
FLAG_CLASS = KnownClass(FLAG)
CONSTRUCTOR = f"(Ljava/lang/String;Ljava/lang/Object;ZZL{ORIGIN};)V"
ORIGIN_NAMED = KnownClass(ORIGIN).method("valueOf", f"(Ljava/lang/String;)L{ORIGIN};")

# What HotSpot's flags would say of this VM. Libraries ask, to estimate objects' sizes or to see if monitors pin.
FIXED = {
    "UseCompressedOops": "true",
    "UseCompressedClassPointers": "true",
    "ObjectAlignmentInBytes": "8",
    "LockingMode": "2",
}


@native(FLAG, "getInternalFlagCount", "()I")
def flag_count() -> i32:
    return len(all_flags)


@native(FLAG, "getAllFlagNames", "()[Ljava/lang/String;")
def flag_names() -> Ref:
    names = new_array(array_class_of(STRING.get()), len(all_flags))
    for index, declared in enumerate(all_flags):
        name = new_string(declared.name)
        store_element(names, index, name)
    return names


@native(FLAG, "getFlags", f"([Ljava/lang/String;[L{FLAG};I)I")
def get_flags(names: Ref, results: Ref, _count: i32) -> i32:
    """With no names, all of them. Returns how many were found."""
    found = 0
    for index in range(array_length(results)):
        described = describe_flag(string_text(required(load_element(names, index))) if names else all_flags[index].name)
        store_element(results, index, described)
        found += 1 if described else 0
    return found


def describe_flag(name: str) -> Ref:
    if (declared := find_flag(name)) is not None:
        return new_flag(name, flag_text(declared), "VM_CREATION" if declared.given else "DEFAULT")
    for fixed, value in FIXED.items():
        if name == fixed:
            return new_flag(name, value, "DEFAULT")
    return NULL


def new_flag(name: str, value: str, origin: str) -> Ref:
    java_name, java_value = new_string(name), new_string(value)
    java_origin = call_ref(ORIGIN_NAMED.get(), new_string(origin))
    return construct(FLAG_CLASS.get(), CONSTRUCTOR, java_name, java_value, False, False, java_origin)
