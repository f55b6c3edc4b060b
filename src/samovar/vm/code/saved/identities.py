"""Names for classes and methods that mean the same in every process, and the way back from a name to a class."""

from __future__ import annotations

from samovar.lowlevel import Dict, Inline, Mutex, Span, Struct, static, u8
from samovar.vm.classfile.members import Method
from samovar.vm.code.saved.hashing import combine, hash_bytes, hash_text
from samovar.vm.linking.classes import Class, Loader, all_loaders

PROFILE = -2  # In place of a bci.


def stable_name(klass: Class) -> str:
    """Its name without the address that a hidden class's ends in."""
    name = klass.name.text
    return name[: name.rfind("+")] if klass.innermost.is_hidden else name


def fingerprint(klass: Class) -> int:
    """Of its bytes and, for a lambda, of its call site: two method references can have the same bytes."""
    if not klass.has_file:
        return 0
    file = klass.file
    if file.fingerprint == 0:
        file.fingerprint = fingerprint_of(file.content, klass.birthplace)
    return file.fingerprint


def fingerprint_of(content: Span[u8], birthplace: int = 0) -> int:
    return hash_bytes(birthplace, content.start, len(content)) | 1


def class_identity(klass: Class) -> int:
    return hash_text(fingerprint(klass) if klass.is_hidden else 0, stable_name(klass))


def subject_of(method: Method, bci: int) -> int:
    return combine(combine(fingerprint(method.holder), method.index), bci)


class Census(Struct):
    """The loaded classes by identity, brought up to date when one is missing. Of namesakes it has any."""

    lock: Inline[Mutex]
    classes: Inline[Dict[int, Class]]
    newest_counted: Inline[Dict[Loader, Class]]

    def find(self, identity: int) -> Class | None:
        with self.lock:
            if identity not in self.classes:
                for loader in all_loaders():
                    self.count(loader)
            return self.classes.get(identity)

    def introduce(self, klass: Class) -> int:
        """Give a class's identity, and prefer it to its namesakes for now."""
        identity = class_identity(klass)
        with self.lock:
            for loader in all_loaders():
                self.count(loader)
            self.classes[identity] = klass
        return identity

    def count(self, loader: Loader) -> None:
        last = self.newest_counted.get(loader)
        is_newest = True
        for klass in loader.defined_classes():
            if klass is last:
                break
            if is_newest:
                self.newest_counted[loader] = klass
                is_newest = False
            self.classes[class_identity(klass)] = klass

    def forget(self) -> None:
        """Call when classes are unloaded."""
        with self.lock:
            self.classes.clear()
            self.newest_counted.clear()


census = static(Census)
