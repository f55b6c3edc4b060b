"""Finding objects by their class, for the management beans."""

from __future__ import annotations

from samovar.lowlevel import List, Ref
from samovar.vm.heap.collector import collect_everything
from samovar.vm.heap.objects import objects_between
from samovar.vm.heap.regions import regions_in_use
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.linking.classes import Class
from samovar.vm.linking.subtypes import is_instance
from samovar.vm.threads.safepoints import stopped_world


def find_instances(klass: Class, found: List[Root]) -> None:
    """Add a root, which the caller releases, for each live instance of a class or of its subclasses."""
    with stopped_world():
        collect_everything()
        for region in regions_in_use():
            for start in objects_between(region.start, region.top):
                if is_instance(Ref.at(start), klass):
                    found.append(global_roots.add(Ref.at(start)))
