"""Unloading the classes of the homes that a marking did not reach (homes.py). The world is stopped throughout."""

from __future__ import annotations

from samovar.lowlevel import Dict, List, free, local, reinterpret
from samovar.vm.code.unloading import forget_dead_classes, release_compilations
from samovar.vm.heap.roots import registry
from samovar.vm.interpreter.profiles import TYPE_ROWS, SiteKind, TypeProfile, profiled_sites
from samovar.vm.interpreter.translator import release_translation
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.classes import Class, Home, Loader, Module, Subclass, all_loaders, boot_loader
from samovar.vm.linking.constraints import forget_dead_loaders
from samovar.vm.linking.homes import mortals

CLASSES_UNLOADED = counter("classes", "unloaded")


def unload_classes() -> None:
    with local(List[Home]) as dead:
        take_dead_homes(dead)
        if len(dead) == 0:
            return
        forget_dead_classes()
        unlink_classes(dead)
        unlink_loaders()
        for loader in all_loaders():
            clean_loader(loader)
        forget_dead_loaders()
        forget_dead_roots(dead)
        for home in dead:
            release_home(home)


def take_dead_homes(dead: List[Home]) -> None:
    kept = 0
    mortals.surviving = 0
    for home in mortals.homes:
        home.is_dead = not home.is_reached
        if home.is_dead:
            dead.append(home)
        else:
            mortals.homes[kept] = home
            mortals.surviving += home.arena.size
            kept += 1
    mortals.homes.length = kept


def unlink_classes(dead: List[Home]) -> None:
    with local(Dict[Loader, bool]) as loaders, local(Dict[Class, bool]) as supertypes:
        for home in dead:
            loaders[home.definer] = True
        for loader in loaders:
            unlist_dead_classes(loader, supertypes)
        for supertype in supertypes:
            unlist_dead_subclasses(supertype)


def unlist_dead_classes(loader: Loader, supertypes: Dict[Class, bool]) -> None:
    last_kept: Class | None = None
    for klass in loader.defined_classes():
        if not klass.home.is_dead:
            last_kept = klass
            continue
        if last_kept is None:
            loader.first_class = klass.next_in_loader
        else:
            last_kept.next_in_loader = klass.next_in_loader
        if (superclass := klass.superclass) is not None:
            supertypes[superclass] = True
        for interface in klass.interfaces:
            supertypes[interface] = True
        for method in klass.every_method():
            release_compilations(method)
            release_translation(method)
        CLASSES_UNLOADED.add(1 if klass.has_file else 0)


def unlist_dead_subclasses(supertype: Class) -> None:
    last_kept: Subclass | None = None
    link = supertype.first_subclass
    while link is not None:
        if not link.klass.home.is_dead:
            last_kept = link
        elif last_kept is None:
            supertype.first_subclass = link.next
        else:
            last_kept.next = link.next
        link = link.next


def unlink_loaders() -> None:
    last_kept = boot_loader
    for loader in all_loaders():
        if loader.is_dead:
            last_kept.next = loader.next
        else:
            last_kept = loader


def clean_loader(loader: Loader) -> None:
    """Remove the dead from what a surviving loader knows without keeping it alive."""
    for package in loader.packages.values():
        remove_dead_modules(package.exported_to)
        remove_dead_modules(package.module.reads)
    for klass in loader.defined_classes():
        for method in klass.every_method():
            for site in profiled_sites(method):
                if site.kind == SiteKind.TYPES:
                    remove_dead_rows(site.types)


def remove_dead_modules(modules: List[Module]) -> None:
    for position in reversed(range(len(modules))):
        if modules[position].loader.is_dead:
            del modules[position]


def remove_dead_rows(profile: TypeProfile) -> None:
    kept = 0
    for row in range(TYPE_ROWS):
        address, count = profile.class_addresses[row], profile.counts[row]
        if address == 0:
            return
        profile.class_addresses[row] = 0
        profile.counts[row] = 0
        if not reinterpret(Class, int(address)).home.is_dead:
            profile.class_addresses[kept] = address
            profile.counts[kept] = count
            kept += 1


def forget_dead_roots(dead: List[Home]) -> None:
    for home in dead:
        home.roots.is_abandoned = True
        if (owner := home.roots.owner) is not None:
            owner.release()
    registry.forget_abandoned_sets()


def release_home(home: Home) -> None:
    loader = home.definer
    if reinterpret(Home, loader) is home:
        for package in loader.packages.values():
            package.exported_to.release()
            package.module.reads.release()
        loader.packages.release()
        loader.classes.release()
    home.roots.free_roots()
    home.arena.release()
    free(home)
