"""java.lang.IdentityException, which JDK 25's class library lacks. Its class file is written when the VM is built."""

from __future__ import annotations

import struct

from samovar.lowlevel import Span, build_time, static_array, u8
from samovar.spec.opcodes import Op
from samovar.vm.classfile.constants import Tag
from samovar.vm.classfile.members import ACC_PUBLIC, ACC_SUPER
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.value_classes.identity import IDENTITY_EXCEPTION

MAGIC = 0xCAFEBABE
VERSION = 69
PARAMETER_LISTS = ((), ("String",), ("Throwable",), ("String", "Throwable"))


@build_time
def _class_file() -> bytes:
    """A RuntimeException with the four usual constructors."""
    pool: list[bytes] = []

    def entry(tag: Tag, body: bytes) -> int:
        pool.append(bytes([tag]) + body)
        return len(pool)

    def text(value: str) -> int:
        return entry(Tag.UTF8, struct.pack(">H", len(value)) + value.encode())

    def pair(tag: Tag, *indexes: int) -> int:
        return entry(tag, struct.pack(f">{len(indexes)}H", *indexes))

    this, parent = (pair(Tag.CLASS, text(name)) for name in (IDENTITY_EXCEPTION, "java/lang/RuntimeException"))
    methods = b""
    for parameters in PARAMETER_LISTS:
        name, descriptor = text("<init>"), text(f"({''.join(f'Ljava/lang/{kind};' for kind in parameters)})V")
        inherited = pair(Tag.METHOD, parent, pair(Tag.NAME_AND_TYPE, name, descriptor))
        words = 1 + len(parameters)
        code = bytes(range(Op.ALOAD_0, Op.ALOAD_0 + words)) + struct.pack(
            ">BHB", Op.INVOKESPECIAL, inherited, Op.RETURN
        )
        body = struct.pack(">HHI", words, words, len(code)) + code + struct.pack(">HH", 0, 0)
        methods += struct.pack(">5HI", ACC_PUBLIC, name, descriptor, 1, text("Code"), len(body)) + body
    header = struct.pack(">IHHH", MAGIC, 0, VERSION, len(pool) + 1) + b"".join(pool)
    members = struct.pack(">6H", ACC_PUBLIC | ACC_SUPER, this, parent, 0, 0, len(PARAMETER_LISTS)) + methods
    return header + members + struct.pack(">H", 0)


NAME = known_symbol(IDENTITY_EXCEPTION)
_CONTENT = tuple(_class_file())
_content = static_array(u8, _CONTENT)


def class_file() -> Span[u8]:
    return Span[u8](_content, len(_CONTENT))
