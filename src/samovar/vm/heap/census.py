"""Finding objects by their class, for the management beans."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import List, Ref
from samovar.vm.heap.collector import collect_everything
from samovar.vm.heap.objects import objects_between
from samovar.vm.heap.regions import regions_in_use
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.linking.classes import Class
from samovar.vm.linking.subtypes import is_instance
from samovar.vm.threads.safepoints import stopped_world


def live_objects() -> Iterator[Ref]:
    """The world is stopped."""
    collect_everything()
    for region in regions_in_use():
        for start in objects_between(region.start, region.top):
            yield Ref.at(start)


def find_instances(klass: Class, found: List[Root]) -> None:
    """Add a root, which the caller releases, for each live instance of a class or of its subclasses."""
    with stopped_world():
        for instance in live_objects():
            if is_instance(instance, klass):
                found.append(global_roots.add(instance))
