"""Writing the few small class files that samovar supplies, with no javac at hand."""

import struct
from collections.abc import Sequence

from samovar.spec.versions import JAVA_RELEASE

MAGIC = 0xCAFEBABE
MAJOR_VERSION = 44 + JAVA_RELEASE
UTF8, CLASS, METHOD, NAME_AND_TYPE = 1, 7, 10, 12


def numbers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}H", *values)


def counted(items: Sequence[bytes]) -> bytes:
    return numbers(len(items)) + b"".join(items)


class ClassWriter:
    def __init__(self) -> None:
        self._pool: dict[bytes, int] = {}

    def _entry(self, tag: int, body: bytes) -> int:
        return self._pool.setdefault(bytes([tag]) + body, len(self._pool) + 1)

    def text(self, value: str) -> int:
        return self._entry(UTF8, numbers(len(value)) + value.encode("ascii"))

    def klass(self, name: str) -> int:
        return self._entry(CLASS, numbers(self.text(name)))

    def method(self, holder: str, name: str, descriptor: str) -> int:
        member = self._entry(NAME_AND_TYPE, numbers(self.text(name), self.text(descriptor)))
        return self._entry(METHOD, numbers(self.klass(holder), member))

    def attribute(self, name: str, body: bytes) -> bytes:
        return struct.pack(">HI", self.text(name), len(body)) + body

    def finish(self, flags: int, names: Sequence[str], methods: Sequence[bytes], attributes: Sequence[bytes]) -> bytes:
        """`names` are the class's own, its superclass's, and its interfaces'. It has no fields."""
        this, superclass, *interfaces = map(self.klass, names)
        body = (
            numbers(flags, this, superclass, len(interfaces), *interfaces, 0) + counted(methods) + counted(attributes)
        )
        return struct.pack(">IHHH", MAGIC, 0, MAJOR_VERSION, len(self._pool) + 1) + b"".join(self._pool) + body
