"""Selecting the method that a call runs (JVMS 5.4.6).

A method of a class is selected through the vtable. A method of an interface is selected by search, once for each
receiver class, and then found in that class's hash table. So nothing is prepared for interfaces ahead of time.
"""

from __future__ import annotations

from samovar.lowlevel import Error, Mutex, Ptr, cold, inline, reinterpret, scratch_scope, snippet, static, u32, u64
from samovar.spec.opcodes import Op
from samovar.vm.classfile.members import NO_INDEX, Method
from samovar.vm.linking.classes import CallSite, Class
from samovar.vm.linking.failures import (
    ABSTRACT_METHOD,
    ILLEGAL_ACCESS,
    INCOMPATIBLE_CHANGE,
    Unresolved,
    peeking,
    refusal,
    stop_if_peeking,
)
from samovar.vm.linking.lookup import inheritable_method, most_specific_methods
from samovar.vm.linking.messages import category_text, method_text, signature_text
from samovar.vm.linking.subtypes import address_hash, is_subtype
from samovar.vm.linking.vtables import vtable_entry
from samovar.vm.threads.thread import current_thread

HALF = 32
FIRST_CAPACITY = 4

selection_lock = static(Mutex)


@snippet
def cached_selection(klass: Class, method: Method) -> Method | None:
    """What an interface method selected in this class before. A hit also proves that the class has the interface."""
    table = klass.selections.load_relaxed()
    pairs = reinterpret(Ptr[u64], int(u32(table)))
    key = reinterpret(int, method)
    slot = address_hash(key)
    while True:
        slot &= int(table >> HALF)
        pair = (pairs + slot).load_relaxed()
        if pair >> HALF == key:
            return reinterpret(Method, int(u32(pair)))
        if pair == 0:
            return None
        slot += 1


@inline
def select_interface(klass: Class, method: Method) -> Method:
    target = cached_selection(klass, method)
    return target if target is not None else select_slowly(klass, method)


@inline
def select_virtual(klass: Class, method: Method) -> Method:
    """Any instance method will do."""
    if method.vtable_index == NO_INDEX:
        return select_interface(klass, method) if method.holder.is_interface else method
    target = vtable_entry(klass, method.vtable_index)
    if target.is_abstract:
        raise abstract_method_error(klass, method)
    return target


def peek_selection(klass: Class, method: Method) -> Method | None:
    """None where the call would throw, or the class lacks the method."""
    if not is_subtype(klass, method.holder):
        return None
    try:
        with peeking():
            return select_virtual(klass, method)
    except Unresolved:
        return None


@cold
def select_slowly(klass: Class, method: Method) -> Method:
    if not method.holder.is_interface:
        return select_virtual(klass, method)
    with scratch_scope():
        if not is_subtype(klass, method.holder):
            raise missing_interface_error(klass, method.holder)
        target = method if method.is_private else search(klass, method)
    if target.is_public or target is method:
        remember_selection(klass, method, target)
    return target


def search(klass: Class, method: Method) -> Method:
    target = declared_implementation(klass, method)
    if target is None:
        target = default_method(klass, method)
    elif not target.is_public and not is_in_invokevirtual():
        raise refusal(ILLEGAL_ACCESS, f"'{signature_text(f'{klass}.', method.name, method.descriptor)}'")
    if target is None or target.is_abstract:
        raise missing_method_error(klass, method, target)
    return target


def is_in_invokevirtual() -> bool:
    """It can name an interface's method through a class, and may then select one that is not public."""
    from samovar.vm.interpreter.walk import java_frames

    stop_if_peeking()
    for frame in java_frames(current_thread()):
        return bool(frame.method.code) and frame.method.code[frame.bci] == Op.INVOKEVIRTUAL
    return False


def declared_implementation(klass: Class, method: Method) -> Method | None:
    """The nearest method of the class or a superclass that overrides an interface's."""
    for ancestor in klass.lineage():
        if (target := inheritable_method(ancestor, method.name, method.descriptor)) is not None:
            return target
    return None


def default_method(klass: Class, method: Method) -> Method | None:
    """The only maximally-specific superinterface method that has a body, if any has."""
    found: Method | None = None
    count = 0
    names = ""
    for candidate in most_specific_methods(klass, method.name, method.descriptor):
        if not candidate.is_abstract:
            found = candidate
            count += 1
            names = f"{names} {candidate.holder.name}.{candidate.name}"
    if count > 1:
        raise refusal(INCOMPATIBLE_CHANGE, f"Conflicting default methods:{names}")
    return found


def remember_selection(klass: Class, method: Method, target: Method) -> None:
    with selection_lock:
        if cached_selection(klass, method) is not None:
            return
        table = klass.selections.load_relaxed()
        klass.selection_count += 1
        if 2 * klass.selection_count > int(table >> HALF) + 1:
            table = enlarged(klass, table)
        add_pair(table, reinterpret(u64, method) << HALF | reinterpret(u64, target))
        klass.selections.store_release(table)


def enlarged(klass: Class, table: u64) -> u64:
    """The old table stays in the arena, because other threads may be reading it."""
    old_capacity = int(table >> HALF) + 1
    capacity = max(2 * old_capacity, FIRST_CAPACITY)
    larger = u64(capacity - 1) << HALF | reinterpret(u64, klass.home.arena.array(u64, capacity))
    for slot in range(old_capacity):
        pair = reinterpret(Ptr[u64], int(u32(table)))[slot]
        if pair != 0:
            add_pair(larger, pair)
    return larger


def add_pair(table: u64, pair: u64) -> None:
    pairs = reinterpret(Ptr[u64], int(u32(table)))
    mask = int(table >> HALF)
    slot = address_hash(int(pair >> HALF)) & mask
    while pairs[slot] != 0:
        slot = (slot + 1) & mask
    (pairs + slot).store_release(pair)


@inline
def check_receiver(site: CallSite, klass: Class) -> None:
    """The verifier trusts interface types, so some calls test their receiver as they run."""
    required = site.receiver_check
    if required is not None and not is_subtype(klass, required):
        raise receiver_error(site, klass, required)


@cold
def receiver_error(site: CallSite, klass: Class, required: Class) -> Error:
    with scratch_scope():
        if site.key != Op.INVOKESPECIAL:
            return missing_interface_error(klass, required)
        message = f"Receiver class {klass} must be the current class or a subtype of interface {required}"
        return refusal(ILLEGAL_ACCESS, message)


def missing_interface_error(klass: Class, interface: Class) -> Error:
    return refusal(INCOMPATIBLE_CHANGE, f"Class {klass} does not implement the requested interface {interface}")


@cold
def abstract_method_error(klass: Class, method: Method) -> Error:
    """For a method whose vtable entry in this class is abstract."""
    with scratch_scope():
        return missing_method_error(klass, method, vtable_entry(klass, method.vtable_index))


def missing_method_error(klass: Class, method: Method, selected: Method | None) -> Error:
    modifier = "abstract " if method.is_abstract else ""
    message = (
        f"Receiver class {klass} does not define or inherit an implementation of the resolved method "
        f"'{modifier}{signature_text('', method.name, method.descriptor)}' "
        f"of {category_text(method.holder)} {method.holder}."
    )
    if selected is not None and selected is not method:
        message = f"{message} Selected method is 'abstract {method_text(selected)}'."
    return refusal(ABSTRACT_METHOD, message)
