"""Class file versions, by the Java release that introduced them, and which of them this VM runs."""

from __future__ import annotations

from samovar.vm.exceptions import java_error
from samovar.vm.launch.options import options

JAVA_1 = 45
JAVA_4 = 48
JAVA_5 = 49
JAVA_6 = 50
JAVA_7 = 51
JAVA_8 = 52
JAVA_9 = 53
JAVA_11 = 55
JAVA_12 = 56
JAVA_16 = 60
JAVA_17 = 61
NEWEST = 69
PREVIEW = 0xFFFF  # The minor version of a class that uses preview features.


def check_version(name: str, major: int, minor: int) -> None:
    if JAVA_1 <= major <= NEWEST and (minor == 0 or major < JAVA_12):
        return
    if major == NEWEST and minor == PREVIEW and options.preview_enabled:
        return
    raise java_error("java/lang/UnsupportedClassVersionError", _why_unsupported(name, major, minor))


def _why_unsupported(name: str, major: int, minor: int) -> str:
    version = f"(class file version {major}.{minor})"
    if major < JAVA_1:
        return f"{name} {version} was compiled with an invalid major version"
    if major > NEWEST:
        return (
            f"{name} has been compiled by a more recent version of the Java Runtime {version}, "
            f"this version of the Java Runtime only recognizes class file versions up to {NEWEST}.0"
        )
    if minor != PREVIEW:
        return f"{name} {version} was compiled with an invalid non-zero minor version"
    if major != NEWEST:
        return (
            f"{name} {version} was compiled with preview features that are unsupported. This version of the "
            f"Java Runtime only recognizes preview features for class file version {NEWEST}.{PREVIEW}"
        )
    return f"Preview features are not enabled for {name} {version}. Try running with '--enable-preview'"
