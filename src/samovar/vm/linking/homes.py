"""Which classes can be unloaded, and what keeps them loaded.

Classes live and die with their `Home`. The JDK's own loaders are immortal. Any other loader is a mortal home, and so is
each hidden class that is not tied to its loader. A mortal home's roots hold only while its *keeper* lives: the loader's
object, or the hidden class's mirror. An object keeps its class's mirror alive, a mirror its loader, a running method
its class, and a loader every class that it has obtained from another.
"""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Mutex, Ref, Struct, has_spare_memory, new, static
from samovar.vm.exceptions import out_of_memory
from samovar.vm.heap.roots import weak_roots
from samovar.vm.linking.arena import has_spare_space
from samovar.vm.linking.classes import Class, Home, Loader

LEAST_GROWTH = 4 << 20
GREATEST_EXPANSION = 16  # Of a class file, in metadata.
CLASS_OVERHEAD = 4 << 10  # Roughly what a class takes beyond its bytes.


class Mortals(Struct):
    lock: Inline[Mutex]
    homes: Inline[List[Home]]
    growth: int  # In bytes, since the last unloading.
    surviving: int  # The bytes that it left.


mortals = static(Mortals)


def make_mortal(home: Home) -> None:
    """It still cannot die before it has a keeper."""
    home.is_mortal = True
    with mortals.lock:
        mortals.homes.append(home)


def entrust(home: Home, keeper: Ref) -> None:
    """With a null keeper, the home dies at the next collection."""
    home.roots.owner = weak_roots.add(keeper)


def new_hidden_home(loader: Loader) -> Home:
    home = new(Home, definer=loader)
    make_mortal(home)
    return home


def depend_on(home: Home, klass: Class) -> None:
    """Keep the class loaded for as long as the home is."""
    if klass.home.is_mortal and klass.home is not home:
        home.roots.add(klass.mirror)


def has_room_for_class(file_size: int) -> bool:
    return has_spare_memory() and has_spare_space(file_size * GREATEST_EXPANSION)


def note_growth(home: Home, file_size: int) -> None:
    """Metadata takes little of the heap, so it must itself ask for the collections that can free it."""
    from samovar.vm.heap.collector import collect_everything, request_marking

    if not home.definer.is_boot and not has_room_for_class(file_size):
        collect_everything("Full (Metadata)")
        if not has_room_for_class(file_size):
            raise out_of_memory("Metaspace")
    if not home.is_mortal:
        return
    with mortals.lock:
        mortals.growth += file_size + CLASS_OVERHEAD
        is_due = mortals.growth > max(LEAST_GROWTH, mortals.surviving)
        if is_due:
            mortals.growth = 0
    if is_due:
        request_marking()
