"""Loader constraints (JVMS 5.3.4): classes that call each other must mean one class by each name that they exchange.

A constraint is a set of loaders that agree on a name, and the class that it means, once any of them has loaded it.
"""

from __future__ import annotations

from samovar.lowlevel import Dict, Inline, List, Mutex, Struct, free, local, new, static
from samovar.vm.classfile.descriptors import class_name_of, dimensions_of, parameters, result_of
from samovar.vm.classfile.symbols import Symbol, intern
from samovar.vm.linking.classes import Class, Loader
from samovar.vm.linking.failures import LINKAGE, refusal
from samovar.vm.linking.homes import depend_on
from samovar.vm.linking.known import bind_known_class
from samovar.vm.linking.loaders import recorded_class
from samovar.vm.linking.messages import category_text, loader_text, origin_text


class Constraint(Struct):
    klass: Class | None
    loaders: Inline[List[Loader]]


class Constraints(Struct):
    lock: Inline[Mutex]  # Also held to record a class in any loader. It is taken before a loader's own.
    by_name: Inline[Dict[Symbol, List[Constraint]]]


constraints = static(Constraints)


def constraint_on(name: Symbol, loader: Loader) -> Constraint | None:
    candidates = constraints.by_name.get(name)
    if candidates is not None:
        for constraint in candidates:
            if loader in constraint.loaders:
                return constraint
    return None


def obtain_constraint(name: Symbol, loader: Loader) -> Constraint:
    existing = constraint_on(name, loader)
    if existing is not None:
        return existing
    if name not in constraints.by_name:
        constraints.by_name[name] = new(List[Constraint])
    constraint = new(Constraint, klass=recorded_class(name, loader))
    constraint.loaders.append(loader)
    constraints.by_name[name].append(constraint)
    return constraint


def constrain_name(name: Symbol, first: Loader, second: Loader) -> bool:
    with constraints.lock:
        klass = recorded_class(name, first)
        if klass is not None and klass is recorded_class(name, second):
            return True
        kept, merged = obtain_constraint(name, first), obtain_constraint(name, second)
        if kept is merged:
            return True
        if kept.klass is None:
            kept.klass = merged.klass
        elif merged.klass is not None and merged.klass is not kept.klass:
            return False
        for loader in merged.loaders:
            kept.loaders.append(loader)
        constraints.by_name[name].remove(merged)
        release_constraint(merged)
        return True


def release_constraint(constraint: Constraint) -> None:
    constraint.loaders.release()
    free(constraint)


def constrain_type(descriptor: str, first: Loader, second: Loader) -> Symbol | None:
    """Make two loaders agree on a field descriptor. Returns the name on which they cannot, if any."""
    element = descriptor[dimensions_of(descriptor) :]
    # Only the JDK can define classes under java/, so no two loaders differ on one.
    if first is second or not element.startswith("L") or element.startswith("Ljava/"):
        return None
    name = intern(class_name_of(element))
    return None if constrain_name(name, first, second) else name


def constrain_signature(descriptor: Symbol, first: Loader, second: Loader) -> Symbol | None:
    if first is second:
        return None
    for parameter in parameters(descriptor.text):
        if (name := constrain_type(parameter, first, second)) is not None:
            return name
    return constrain_type(result_of(descriptor), first, second)


def record_class(klass: Class, loader: Loader) -> Class:
    """Make the loader an initiating loader of the class. Returns the class that it already had by that name, if any."""
    with constraints.lock:
        existing = recorded_class(klass.name, loader)
        if existing is not None:
            return existing
        constraint = constraint_on(klass.name, loader)
        agreed = None if constraint is None else constraint.klass
        if agreed is None or agreed is klass:
            if constraint is not None:
                constraint.klass = klass
            if loader.is_boot:
                bind_known_class(klass)
            depend_on(loader, klass)
            with loader.lock:
                loader.classes[klass.name] = klass
            return klass
    raise refusal(
        LINKAGE,
        f"loader constraint violation: loader {loader_text(loader)} wants to load {category_text(klass)} {klass}. "
        f"A different {category_text(agreed)} with the same name was previously loaded by "
        f"{loader_text(agreed.loader)}. ({origin_text(agreed, True)})",
    )


def forget_dead_loaders() -> None:
    with local(List[Symbol]) as unconstrained:
        for name, candidates in constraints.by_name.items():
            for position in reversed(range(len(candidates))):
                if not still_binds(candidates[position]):
                    release_constraint(candidates.pop(position))
            if len(candidates) == 0:
                unconstrained.append(name)
        for name in unconstrained:
            constraints.by_name[name].release()
            free(constraints.by_name.pop(name))


def still_binds(constraint: Constraint) -> bool:
    """Drop its dead loaders, and say whether two remain."""
    for position in reversed(range(len(constraint.loaders))):
        if constraint.loaders[position].is_dead:
            del constraint.loaders[position]
    if (klass := constraint.klass) is not None and klass.home.is_dead:
        constraint.klass = None
    return len(constraint.loaders) > 1
