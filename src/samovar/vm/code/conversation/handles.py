"""Gives out handles, and finds what each stands for. Each thread that asks questions has its own.

Whatever an entity's description mentions gets its handle first, so the compiler can take descriptions in order.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Dict, Inline, List, Ref, Struct, reinterpret, thread_static
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Method
from samovar.vm.code.unloading import mention, mentioned
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.linking.arrays import primitive_class
from samovar.vm.linking.classes import Class, class_of, class_of_mirror
from samovar.vm.linking.common import CLASS

METHOD_TAG = 1
MIRROR_BIT = 1


class Handles(Struct):
    metadata: Inline[List[int]]  # The address of a Class, or of a Method with its tag.
    by_address: Inline[Dict[int, int]]
    objects: Inline[List[Root]]
    described_metadata: int  # How many of each the compiler's process has been told about.
    described_objects: int

    def of_class(self, klass: Class | None) -> int:
        if klass is None:
            return 0
        mention(klass.home)
        klass.is_known_to_compiler = True
        known = self.by_address.get_or(klass.address, 0)
        if known:
            return known
        self.of_class(klass.superclass)
        self.of_class(klass.component)
        for interface in klass.all_interfaces:
            self.of_class(interface)
        return self._add(klass.address)

    def of_method(self, method: Method | None) -> int:
        if method is None:
            return 0
        self.of_class(method.holder)
        entry = reinterpret(int, method.current) | METHOD_TAG
        return self.by_address.get_or(entry, 0) or self._add(entry)

    def of_object(self, ref: Ref) -> int:
        if not ref:
            return 0
        if class_of(ref) is CLASS.peek():
            return self.of_class(class_of_mirror(ref)) | MIRROR_BIT
        for position, root in enumerate(self.objects):
            if root.get() == ref:
                return ~position
        self.of_class(class_of(ref))
        self.objects.append(global_roots.add(ref))
        return -len(self.objects)

    def _add(self, entry: int) -> int:
        self.metadata.append(entry)
        handle = 2 * len(self.metadata)
        self.by_address[entry] = handle
        return handle

    def is_method(self, handle: int) -> bool:
        return self.metadata[handle // 2 - 1] & METHOD_TAG != 0

    def address(self, handle: int) -> int:
        return self.metadata[handle // 2 - 1] & ~METHOD_TAG

    def klass(self, handle: int) -> Class:
        return reinterpret(Class, self.address(handle))

    def method(self, handle: int) -> Method:
        return reinterpret(Method, self.address(handle))

    def object(self, handle: int) -> Ref:
        if handle < 0:
            return self.objects[~handle].get()
        return self.klass(handle).mirror if handle else NULL

    def name(self, handle: int) -> int:
        """What the installer takes: a Class, a Method, or a Root that lasts until `forget_objects`."""
        if handle < 0:
            return reinterpret(int, self.objects[~handle])
        if not handle & MIRROR_BIT:
            return self.address(handle)
        self.objects.append(global_roots.add(self.object(handle)))
        return self.name(-len(self.objects))

    def forget_objects(self) -> None:
        for root in self.objects:
            root.release()
        self.objects.clear()
        self.described_objects = 0
        mentioned.clear()

    def forget_dead_metadata(self) -> None:
        """The handles of unloaded classes and methods are never used again, but must stay describable."""
        for position, entry in enumerate(self.metadata):
            handle = 2 * (position + 1)
            klass = self.method(handle).holder if self.is_method(handle) else self.klass(handle)
            if klass.home.is_dead:
                self.by_address.pop(entry)
                self.metadata[position] = primitive_class(Kind.VOID).address


handles = thread_static(Handles)
