"""Answers about what a class, a method or an object is, and about what the interpreter saw."""

from __future__ import annotations

from samovar.lowlevel import Ref, reinterpret, text_of
from samovar.spec.layout import Kind
from samovar.spec.questions import ClassTrait, MemberTrait, Site
from samovar.vm.classfile.members import Member, Method, Trait
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.flags import is_excluded
from samovar.vm.code.saved.identities import fingerprint, stable_name
from samovar.vm.code.saved.settings import is_saving
from samovar.vm.heap.access import array_length
from samovar.vm.interpreter.profiles import TYPE_ROWS, SiteKind, TypeProfile, profiled_sites
from samovar.vm.linking.classes import Class, class_of

TRAITS = (
    (Trait.FORCE_INLINE, MemberTrait.FORCE_INLINE),
    (Trait.DONT_INLINE, MemberTrait.DONT_INLINE),
    (Trait.LAMBDA_FORM, MemberTrait.LAMBDA_FORM),
    (Trait.STABLE, MemberTrait.STABLE),
    (Trait.NULL_RESTRICTED, MemberTrait.NULL_RESTRICTED),
)
SITES = tuple(Site[kind.name] for kind in SiteKind)


def traits_of(member: Member) -> int:
    traits = 0
    for declared, told in TRAITS:
        if member.has(declared):
            traits |= told
    return traits


def describe_class(klass: Class) -> None:
    answer.add_class(klass.superclass)
    answer.add_class(klass.component if klass.element_kind == Kind.REFERENCE else None)
    for interface in klass.all_interfaces:
        answer.add_class(interface)
    is_reference = any(ancestor.name.text == "java/lang/ref/Reference" for ancestor in klass.lineage())
    traits = (
        (ClassTrait.HAS_FINALIZER if klass.has_finalizer else ClassTrait.NONE)
        | (ClassTrait.HIDDEN if klass.is_hidden else ClassTrait.NONE)
        | (ClassTrait.BOOT if klass.loader.is_boot else ClassTrait.NONE)
        | (ClassTrait.PRIMITIVE if klass.is_primitive else ClassTrait.NONE)
        | (ClassTrait.REFERENCE if is_reference else ClassTrait.NONE)
        | (ClassTrait.VALUE if klass.value is not None else ClassTrait.NONE)
        | (ClassTrait.FLAT if klass.flat is not None else ClassTrait.NONE)
    )
    element_kind = klass.element_kind if klass.is_array else Kind.VOID
    answer.add_numbers(
        klass.flags, traits, klass.instance_size, element_kind, klass.depth, fingerprint(klass) if is_saving() else 0
    )
    answer.text = stable_name(klass)


def describe_method(method: Method) -> None:
    answer.add_class(method.holder)
    traits = traits_of(method) | (MemberTrait.EXCLUDED if is_excluded(method) else MemberTrait.NONE)
    size = method.code_length if method.code else 0
    answer.add_numbers(method.flags, traits, method.polymorphic, method.vtable_index, size)
    answer.text = f"{method.name.text}.{method.descriptor.text}"


def describe_object(ref: Ref) -> None:
    answer.add_class(class_of(ref))
    answer.add_numbers(array_length(ref) if class_of(ref).is_array else -1)


def describe_code(method: Method) -> None:
    answer.add_numbers(method.max_locals, method.max_stack)
    for handler in method.handlers():
        answer.add_numbers(handler.start, handler.end, handler.target, handler.catch_index)
    answer.text = text_of(method.code, method.code_length)


def describe_source(method: Method) -> None:
    for bci in range(method.code_length):
        answer.add_numbers(method.line_number(bci))
    source_file = method.holder.file.source_file
    answer.text = "" if source_file is None else source_file.text


def describe_profile(method: Method) -> None:
    answer.add_numbers(method.execution.invocations)
    for site in profiled_sites(method):
        if site.kind == SiteKind.TYPES:
            describe_types(site.bci, site.types)
        elif site.kind != SiteKind.CALL:
            answer.add_numbers(site.bci, SITES[site.kind], site.length)
            for position in range(site.length):
                answer.add_numbers(site.counts[position])
    traps = method.execution.queueing.traps
    for bci in range(method.code_length if traps else 0):
        if traps[bci]:
            answer.add_numbers(bci, Site.TRAPS, 1, traps[bci])


def describe_types(bci: int, types: TypeProfile) -> None:
    rows = 0
    while rows < TYPE_ROWS and types.class_addresses[rows]:
        rows += 1
    if rows or types.nulls:
        answer.add_numbers(bci, Site.TYPES, 2 + 2 * rows, types.others, types.nulls)
    for row in range(rows):
        answer.add_numbers(handles.of_class(reinterpret(Class, int(types.class_addresses[row]))), types.counts[row])
