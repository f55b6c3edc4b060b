"""Filling in the JNIEnv's table of functions."""

from __future__ import annotations

from samovar.lowlevel import Address, reinterpret
from samovar.spec.jni import SLOTS
from samovar.vm.natives.jni import arrays, classes, fields, methods, references, strings  # noqa: F401
from samovar.vm.natives.jni.invocation import start_java_vm
from samovar.vm.natives.jni.registry import FUNCTIONS
from samovar.vm.threads.thread import jni_functions

FUNCTIONS_BY_SLOT = {slot: FUNCTIONS[name] for name, slot in SLOTS.items()}


def start_jni() -> None:
    for slot, function in FUNCTIONS_BY_SLOT.items():
        jni_functions[slot] = reinterpret(Address, function)
    start_java_vm()
