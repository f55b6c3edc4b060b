"""Invalidates compiled code when a fact that it assumed stops being true.

One lock covers checking a compilation's facts, installing it and recording them here. So a change either is seen by
the check, or finds the record.
"""

from __future__ import annotations

from samovar.lowlevel import Dict, Inline, List, Ref, Struct, free, local, new, static
from samovar.vm.classfile.members import Method
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.heap.roots import Root, weak_roots
from samovar.vm.linking.classes import Class
from samovar.vm.linking.dispatch import peek_selection
from samovar.vm.threads.safepoints import VmLock
from samovar.vm.value_classes.forms import usage

MOST_SUBCLASSES = 256  # That are searched for an override.


class UniqueTarget(Struct):
    code: CompiledCode
    method: Method
    target: Method
    next: UniqueTarget | None


class SiteTarget(Struct):
    code: CompiledCode
    call_site: Root


class Dependencies(Struct):
    lock: Inline[VmLock]
    unique_targets: Inline[Dict[Class, UniqueTarget]]
    site_targets: Inline[List[SiteTarget]]
    era: int  # Rises when what a compilation was told about a class's code stops being true.


dependencies = static(Dependencies)


def unique_target(bound: Class, method: Method) -> Method | None:
    """The method that every class that can have instances, among a class and its subclasses, selects."""
    target: Method | None = None
    with local(List[Class]) as pending:
        pending.append(bound)
        for _ in range(MOST_SUBCLASSES):
            klass = pending.pop()
            if not klass.is_abstract:
                selected = peek_selection(klass, method)
                if selected is None or (target is not None and selected is not target):
                    return None
                target = selected
            for subclass in klass.subclasses():
                pending.append(subclass)
            if len(pending) == 0:
                return target
    return None


def assume_unique_target(code: CompiledCode, bound: Class, method: Method, target: Method) -> None:
    others = dependencies.unique_targets.get(bound)
    dependencies.unique_targets[bound] = new(UniqueTarget, code=code, method=method, target=target, next=others)


def assume_call_site_target(code: CompiledCode, call_site: Ref) -> None:
    dependencies.site_targets.append(new(SiteTarget, code=code, call_site=weak_roots.add(call_site)))


def invalidate(code: CompiledCode) -> None:
    from samovar.vm.code import install

    install.invalidate(code)


def class_added(klass: Class) -> None:
    """Call once the class is among its superclass's subclasses, before it can have an instance. It may block."""
    if klass.is_abstract or klass.is_interface:
        return
    with dependencies.lock:
        for ancestor in klass.lineage():
            assumption = dependencies.unique_targets.get(ancestor)
            while assumption is not None:
                if assumption.code.is_valid and peek_selection(klass, assumption.method) is not assumption.target:
                    invalidate(assumption.code)
                assumption = assumption.next


def call_site_retargeted(call_site: Ref) -> None:
    """Call after storing a CallSite's new target. It may block."""
    with dependencies.lock:
        for assumption in dependencies.site_targets:
            if assumption.call_site.peek() == call_site:
                invalidate(assumption.code)
        forget_idle_site_targets()


def forget_idle_site_targets() -> None:
    kept = 0
    for assumption in dependencies.site_targets:
        if assumption.code.is_valid and assumption.call_site.peek():
            dependencies.site_targets[kept] = assumption
            kept += 1
        else:
            assumption.call_site.release()
            free(assumption)
    dependencies.site_targets.length = kept


def forget_invalid_code() -> None:
    """Drop what invalid code assumed, since it and its classes may be about to be freed. The world is stopped."""
    forget_idle_site_targets()
    with local(List[Class]) as bounds:
        for bound in dependencies.unique_targets:
            bounds.append(bound)
        for bound in bounds:
            assumption = dependencies.unique_targets.pop(bound)
            while assumption is not None:
                following = assumption.next
                if assumption.code.is_valid:
                    assume_unique_target(assumption.code, bound, assumption.method, assumption.target)
                free(assumption)
                assumption = following


def values_begin() -> None:
    """Call before the first value class can be used. All code so far has assumed that there is none. It may block."""
    from samovar.vm.code import install

    with dependencies.lock:
        if not usage.has_begun:
            install.invalidate_all()
            usage.has_begun = True


def classes_redefined() -> None:
    """No record says what was inlined where, so all code goes. The caller holds the lock."""
    from samovar.vm.code import install

    install.invalidate_all()
    dependencies.era += 1
