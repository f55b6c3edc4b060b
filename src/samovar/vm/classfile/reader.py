"""A cursor over bytes that may be anything, and the errors that name the class file."""

from __future__ import annotations

from samovar.lowlevel import Address, Struct, cold, inline, unlikely
from samovar.vm.classfile.constants import u2_at, u4_at
from samovar.vm.exceptions import Thrown, java_error


@cold
def format_error(message: str) -> Thrown:
    return java_error("java/lang/ClassFormatError", message)


class Reader(Struct):
    position: Address
    end: Address
    class_name: str  # For messages.
    major_version: int

    @cold
    def error(self, problem: str) -> Thrown:
        return format_error(f"{problem} in class file {self.class_name}")

    @inline
    def require(self, condition: bool, problem: str) -> None:
        if unlikely(not condition):
            raise self.error(problem)

    @inline
    def take(self, count: int) -> Address:
        """Skip some bytes, and say where they began."""
        start = self.position
        if unlikely(self.end - start < count):
            raise format_error("Truncated class file")
        self.position = start + count
        return start

    @inline
    def u1(self) -> int:
        return self.take(1)[0]

    @inline
    def u2(self) -> int:
        return u2_at(self.take(2))

    @inline
    def u4(self) -> int:
        return u4_at(self.take(4))
