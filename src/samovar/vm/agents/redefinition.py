"""Giving loaded classes new code.

A class keeps its first methods for good, so every vtable, call site and handle stays right. Each of them is given a
*replacement*, with code and a pool of its own, and from then on only forwards calls to it. Frames that are running an
older version finish it, in the interpreter. The compiler is told only of the newest.
"""

from __future__ import annotations

from typing import NamedTuple

from samovar.lowlevel import Span, scratch_array, scratch_scope, u8
from samovar.vm.agents.compatibility import compare_files
from samovar.vm.agents.events import Outcome, admit_agent_code, retransformed, transformed
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import Method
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
    files = Span[ClassFile](scratch_array(ClassFile, len(changes)), len(changes))
    for position, change in enumerate(changes):
        failure = Outcome.FAILS_VERIFICATION
        try:
            link_class(change.klass)
            failure = Outcome.NAMES_DO_NOT_MATCH
            files[position] = _read(change, is_retransforming)
            if (outcome := compare_files(change.klass.file, files[position])) != Outcome.DONE:
                return outcome
            failure = Outcome.FAILS_VERIFICATION
            verify_class(files[position])
        except Thrown:
            return _take_failure(failure)
    for change in changes:
        admit_agent_code(change.klass)
    with dependencies.lock, stopped_world():
        if any(change.klass.is_known_to_compiler for change in changes):
            classes_redefined()
        for file in files:
            _adopt(file.pool.holder, file)
    return Outcome.DONE


def _take_failure(otherwise: Outcome) -> Outcome:
    outcome = otherwise
    for error, its_outcome in reversed(OUTCOME_OF_ERROR):
        if exception_is(error):
            outcome = its_outcome
    take_exception()
    return outcome


def _read(change: Change, is_retransforming: bool) -> ClassFile:
    klass = change.klass
    name, loader, old = klass.name.text, klass.loader, klass.file
    with scratch_scope():
        domain = PROTECTION_DOMAIN.get(klass.mirror)
        if is_retransforming:
            wanted = retransformed(name, loader, old.basis if old.basis.start else old.content, domain, klass.mirror)
        else:
            wanted = transformed(name, loader, change.content, domain, klass.mirror)
        file = parse_transformed(wanted, loader, name)
    file.pool.holder = klass
    for field in file.fields:
        field.holder = klass
    for method in file.methods:
        method.holder = klass
    return file


def _adopt(klass: Class, file: ClassFile) -> None:
    """The new file takes the old members as its own, and they take its attributes."""
    old = klass.file
    for field in klass.fields:
        field.attributes = file.fields[field.index].attributes
        field.constant_index = file.fields[field.index].constant_index
    for method in file.methods:
        original = old.declared_method(method.name, method.descriptor)
        assert original is not None
        _replace(original, method)
    file.previous, file.replacements = old, file.methods
    file.fields, file.methods = old.fields, old.methods
    file.method_index.slots = old.method_index.slots
    klass.file, klass.pool, klass.fingerprint = file, file.pool, 0
    _count_redefinition(klass)


def _count_redefinition(klass: Class) -> None:
    REDEFINITIONS.set(klass.mirror, REDEFINITIONS.get(klass.mirror) + 1)
    for subclass in klass.subclasses():
        _count_redefinition(subclass)


def _replace(original: Method, method: Method) -> None:
    original.attributes = method.attributes
    latest = original.current
    if not latest.code and not method.code:
        return  # A native method stays bound.
    method.index, method.vtable_index = original.index, original.vtable_index
    prepare(method)
    forward(latest, method)
    forward(original, method)
