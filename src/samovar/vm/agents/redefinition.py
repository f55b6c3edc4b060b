"""Giving loaded classes new code.

A class keeps its first methods for good, so every vtable, call site and handle stays right. Each of them is given a
*replacement*, with code and a pool of its own, and from then on only forwards calls to it. Frames that are running an
older version finish it, in the interpreter. The compiler is told only of the newest.
"""

from __future__ import annotations

from typing import NamedTuple

from samovar.lowlevel import List, Span, local, scratch_scope, text_of, u8
from samovar.spec.modifiers import ACC_ABSTRACT, ACC_NATIVE, ACC_SYNCHRONIZED
from samovar.vm.agents.compatibility import compare_files
from samovar.vm.agents.events import Outcome, admit_agent_code, retransformed, transformed
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.verifier.verify import verify_class
from samovar.vm.code.dependencies import classes_redefined, dependencies
from samovar.vm.exceptions import Thrown, exception_is, take_exception
from samovar.vm.interpreter.entries import forward, prepare
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import CLASS
from samovar.vm.linking.definition import parse_transformed
from samovar.vm.linking.linkage import link_class
from samovar.vm.linking.mirrors import PROTECTION_DOMAIN
from samovar.vm.threads.safepoints import stopped_world

REDEFINITIONS = CLASS.field("classRedefinedCount", "I")  # Reflection drops what it has cached when this changes.
CONTINUATION = "jdk/internal/vm/Continuation"

OUTCOME_OF_ERROR = (
    ("java/lang/UnsupportedClassVersionError", Outcome.UNSUPPORTED_VERSION),
    ("java/lang/ClassFormatError", Outcome.INVALID_CLASS_FORMAT),
    ("java/lang/OutOfMemoryError", Outcome.OUT_OF_MEMORY),
)


class Change(NamedTuple):
    klass: Class
    content: Span[u8]  # Unless it is being retransformed.


def is_modifiable(klass: Class) -> bool:
    """The VM has drawn conclusions from the code of a continuation, and from constructors that fill flat values."""
    is_special = klass.value is not None or klass.has_special_places or klass.name.text == CONTINUATION
    return klass.has_file and not klass.is_hidden and not is_special


def redefine(changes: Span[Change], is_retransforming: bool) -> Outcome:
    """All of them, or none."""
    if not all(is_modifiable(change.klass) for change in changes):
        return Outcome.UNMODIFIABLE_CLASS
    with local(List[ClassFile]) as files:
        for change in changes:
            if (outcome := _prepare(change, is_retransforming, files)) != Outcome.DONE:
                return outcome
        for file in files:
            admit_agent_code(file.pool.holder)
        with dependencies.lock, stopped_world():
            if any(file.pool.holder.is_known_to_compiler for file in files):
                classes_redefined()
            for file in files:
                _adopt(file.pool.holder, file)
    return Outcome.DONE


def _prepare(change: Change, is_retransforming: bool, files: List[ClassFile]) -> Outcome:
    """Add the class's new file, unless it is the one that the class has."""
    failure = Outcome.FAILS_VERIFICATION
    try:
        link_class(change.klass)
        failure = Outcome.NAMES_DO_NOT_MATCH
        if (file := _read(change, is_retransforming)) is not None:
            if (outcome := compare_files(change.klass.file, file)) != Outcome.DONE:
                return outcome
            failure = Outcome.FAILS_VERIFICATION
            verify_class(file)
            files.append(file)
    except Thrown:
        return _take_failure(failure)
    return Outcome.DONE


def _take_failure(otherwise: Outcome) -> Outcome:
    outcome = otherwise
    for error, its_outcome in reversed(OUTCOME_OF_ERROR):
        if exception_is(error):
            outcome = its_outcome
    take_exception()
    return outcome


def _read(change: Change, is_retransforming: bool) -> ClassFile | None:
    klass = change.klass
    name, loader, old = klass.name.text, klass.loader, klass.file
    basis = old.basis if old.basis.start else old.content
    with scratch_scope():
        domain = PROTECTION_DOMAIN.get(klass.mirror)
        if is_retransforming:
            wanted = retransformed(name, loader, basis, domain, klass.mirror)
        else:
            wanted = transformed(name, loader, change.content, domain, klass.mirror)
        if _is_same(wanted.content, old.content) and _is_same(wanted.basis, basis):
            return None
        file = parse_transformed(wanted, loader, name)
    file.pool.holder = klass
    for field in file.fields:
        field.holder = klass
    for method in file.methods:
        method.holder = klass
    return file


def _is_same(first: Span[u8], second: Span[u8]) -> bool:
    return text_of(first.start, len(first)) == text_of(second.start, len(second))


def _adopt(klass: Class, file: ClassFile) -> None:
    """The new file takes the old members as its own, and they take its attributes."""
    old = klass.file
    for field in klass.fields:
        field.attributes = file.fields[field.index].attributes
        field.constant_index = file.fields[field.index].constant_index
    for method in old.present_methods():
        if file.declared_method(method.name, method.descriptor) is None:
            _replace(method, _tombstone_of(method))
    file.additions = old.additions
    for method in file.methods:
        if (original := old.declared_method(method.name, method.descriptor)) is not None:
            _replace(original, method)
        else:
            _add(file, method, len(old.methods) + len(file.additions))
    file.previous, file.replacements = old, file.methods
    file.fields, file.methods = old.fields, old.methods
    file.method_index.slots, file.method_index.mask = old.method_index.slots, old.method_index.mask
    klass.file, klass.pool = file, file.pool
    _count_redefinition(klass)


def _count_redefinition(klass: Class) -> None:
    REDEFINITIONS.set(klass.mirror, REDEFINITIONS.get(klass.mirror) + 1)
    for subclass in klass.subclasses():
        _count_redefinition(subclass)


def _replace(original: Method, method: Method) -> None:
    original.attributes = method.attributes
    latest = original.current
    if not latest.code and not method.code and latest.is_deleted == method.is_deleted:
        return  # A native method stays bound.
    method.index, method.vtable_index = original.index, original.vtable_index
    prepare(method)
    forward(latest, method)
    forward(original, method)


def _add(file: ClassFile, method: Method, index: int) -> None:
    count = len(file.additions) + 1
    additions = Span[Method](method.holder.home.arena.pointers(Method, count), count)
    for position, earlier in enumerate(file.additions):
        additions[position] = earlier
    additions[count - 1] = method
    file.additions = additions
    method.index = index
    prepare(method)


def _tombstone_of(method: Method) -> Method:
    tombstone = method.holder.home.arena.new(Method)
    tombstone.declare(method.name, method.descriptor, method.flags & ~(ACC_NATIVE | ACC_SYNCHRONIZED) | ACC_ABSTRACT)
    tombstone.holder = method.holder
    tombstone.traits = Trait.HIDDEN
    return tombstone
