"""Linking invoke instructions.

The pool word of a method reference heads a list of `CallSite`s, one for each opcode that uses it. That of an
invokedynamic entry has one for each instruction, since each is linked on its own.
"""

from __future__ import annotations

from samovar.lowlevel import Address, Ref, cold, reinterpret, scratch_scope, u64
from samovar.spec.opcodes import Op
from samovar.vm.classfile.constants import ConstantPool, ReferenceKind, Tag, u2_at
from samovar.vm.classfile.members import Method
from samovar.vm.exceptions import Thrown, exception_is, take_exception, throw
from samovar.vm.heap.access import load_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.strings import intern_text
from samovar.vm.interpreter.calls import call_ref
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import CallSite, Class, Dispatch
from samovar.vm.linking.common import OBJECT
from samovar.vm.linking.constants import bootstrap_arguments, method_type, resolve_constant_object
from samovar.vm.linking.failures import (
    INCOMPATIBLE_CHANGE,
    LINKAGE,
    Unresolved,
    peeking,
    refusal,
    repeated,
    site_being_linked,
    stop_if_peeking,
)
from samovar.vm.linking.handles import NATIVES, member_target
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.methods import Invocation, dispatch_of, quoted, resolve_invocation
from samovar.vm.linking.polymorphic import is_polymorphic_declaration
from samovar.vm.linking.resolution import referenced_class, resolved_word

LINKER_RESULT = "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"  # The array receives the appendix.
LINK_CALL_SITE = NATIVES.method("linkCallSite", f"({'Ljava/lang/Object;' * 5}{LINKER_RESULT}")
LINK_METHOD = NATIVES.method(
    "linkMethod", f"(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;{LINKER_RESULT}"
)


def link_call_site(caller: Method, bci: int) -> CallSite:
    """Link any of the five invoke instructions."""
    instruction = caller.code + bci
    opcode, index = int(instruction[0]), u2_at(instruction + 1)
    key = int(instruction) if opcode == Op.INVOKEDYNAMIC else opcode
    site = site_in(resolved_word(caller.pool, index), key)
    if site is None:
        with scratch_scope():
            if opcode == Op.INVOKEDYNAMIC:
                site = link_dynamic(caller.pool, index, key)
            else:
                site = link_reference(caller.pool, index, opcode)
    if (failure := site.failure) is not None:
        raise repeated(failure.get(), with_cause=False)
    return site


def peek_call_site(caller: Method, bci: int) -> CallSite | None:
    try:
        with peeking():
            return link_call_site(caller, bci)
    except Unresolved:
        return None


def site_in(word: u64, key: int) -> CallSite | None:
    site = reinterpret(CallSite, word) if word != 0 else None
    while site is not None and site.key != key:
        site = site.next
    return site


def publish(pool: ConstantPool, index: int, site: CallSite) -> CallSite:
    """Returns the site that stands, which may be another thread's."""
    while True:
        head = resolved_word(pool, index)
        if (earlier := site_in(head, site.key)) is not None:
            return earlier
        site.next = reinterpret(CallSite, head) if head != 0 else None
        if (pool.resolved + index).compare_exchange(head, reinterpret(u64, site)) == head:
            return site


def new_site(holder: Class, key: int) -> CallSite:
    site = holder.home.arena.new(CallSite)
    site.key = key
    return site


@cold
def link_reference(pool: ConstantPool, index: int, opcode: int) -> CallSite:
    holder = pool.holder
    referenced = referenced_class(pool, index)
    call = Invocation(opcode, holder, referenced, pool.member_name_at(index), pool.member_descriptor_at(index))
    is_bound = opcode == Op.INVOKESTATIC or opcode == Op.INVOKESPECIAL
    if is_bound and referenced.is_interface != (pool.tag_at(index) == Tag.INTERFACE_METHOD):
        wanted = "InterfaceMethodref" if referenced.is_interface else "Methodref"
        raise refusal(INCOMPATIBLE_CHANGE, f"Method {quoted(call)} must be {wanted} constant")
    target = resolve_invocation(call, True)
    needs_adapter = is_polymorphic_declaration(target)
    if needs_adapter:
        stop_if_peeking()
    site = new_site(holder, opcode)
    site.referenced = referenced
    if needs_adapter:
        link_polymorphic(holder, call, site)
        return publish(pool, index, site)
    site.target = target
    site.dispatch = dispatch_of(opcode, target)
    # Selecting an interface's own method proves as much as the check would.
    if opcode == Op.INVOKEINTERFACE and (site.dispatch != Dispatch.INTERFACE or target.holder is not referenced):
        site.receiver_check = referenced
    elif opcode == Op.INVOKESPECIAL and holder.is_interface and not target.is_constructor:
        site.receiver_check = holder
    return publish(pool, index, site)


def link_polymorphic(holder: Class, call: Invocation, site: CallSite) -> None:
    call_type = method_type(holder, call.descriptor)
    name = intern_text(call.name.text)
    box = new_array(array_class_of(OBJECT.get()), 1)
    kind = int(ReferenceKind.INVOKE_VIRTUAL)
    adapter = call_ref(LINK_METHOD.get(), holder.mirror, kind, call.referenced.mirror, name, call_type, box)
    adopt_adapter(holder, site, adapter, box)


@cold
def link_dynamic(pool: ConstantPool, index: int, key: int) -> CallSite:
    stop_if_peeking()
    holder = pool.holder
    site = new_site(holder, key)
    outer_site, site_being_linked.value = site_being_linked.value, reinterpret(Address, key)
    try:
        bootstrap = pool.bootstrap_at(index)
        handle = resolve_constant_object(pool, bootstrap.handle_index)
        name = intern_text(pool.member_name_at(index).text)
        call_type = method_type(holder, pool.member_descriptor_at(index))
        arguments = bootstrap_arguments(pool, bootstrap)
        box = new_array(array_class_of(OBJECT.get()), 1)
        adapter = call_ref(LINK_CALL_SITE.get(), holder.mirror, handle, name, call_type, arguments, box)
        adopt_adapter(holder, site, adapter, box)
    except Thrown:
        if not exception_is(LINKAGE):
            raise
        error = take_exception()
        site.failure = holder.home.roots.add(error)
        if publish(pool, index, site) is site:
            raise throw(error) from None
    finally:
        site_being_linked.value = outer_site
    return publish(pool, index, site)


def adopt_adapter(holder: Class, site: CallSite, adapter: Ref, box: Ref) -> None:
    """An adapter is a static method that takes the instruction's arguments and then the appendix."""
    site.target = member_target(adapter)
    initialize(site.target.holder)
    holder.home.roots.add(adapter)  # It keeps the adapter's class alive.
    if appendix := load_element(box, 0):
        site.appendix = holder.home.roots.add(appendix)
