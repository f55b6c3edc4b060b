from __future__ import annotations

from samovar.lowlevel import Struct, c_string, cold, keep, libc, local, text_at, u64
from tests.lowlevel.programs.numbers import opaque, real


@cold
def hidden(text: str) -> str:
    return text


class Pair(Struct):
    left: int

    def __str__(self) -> str:
        return f"<{self.left}>"


def check_searching() -> None:
    name = hidden("java/lang/Object")
    assert (name.find("/"), name.rfind("/"), name.find("x"), name.count("a")) == (4, 9, -1, 3)
    assert name.startswith("java/") and name.endswith("ct") and "lang" in name and name[0] in "ij"
    assert name.startswith(("sun/", "java/")) and not name.endswith(("a", "b"))
    assert name[-1] == "t" and ord(name[1]) == 97 and name[5:-7] == "lang" and name[9:2] == ""
    assert name < "java/util" and name > "java"


def check_building() -> None:
    name = hidden("java/lang/Object")
    assert name.replace("/", "::") == "java::lang::Object" and name.partition("/") == ("java", "/", "lang/Object")
    joined = ""
    for part in hidden("a,,b,").split(","):
        joined += part.upper() + ";"
    assert joined == "A;;B;;" and hidden(" x ").strip() == "x" and chr(opaque(65)) * 2 == "AA"
    assert text_at(c_string(name[:4])) == keep(name[:4]) == "java"
    assert libc.strtod(hidden("1.59")[:3], None) == 1.5


def check_formatting() -> None:
    number = opaque(-255)
    assert f"{number} {-number:#x} {-number:05} {u64(number) >> 56}" == "-255 0xff 00255 255"
    assert f"{real(2.5):.2f}|{hidden('a'):>3}|{hidden('a'):3}|{number < 0}" == "2.50|  a|a  |True"
    assert f"{local(Pair, left=number)}" == "<-255>"
