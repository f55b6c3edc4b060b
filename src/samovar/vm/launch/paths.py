"""Finding the JDK around this library, and the compiler beside it. The launcher tells the VM neither."""

from __future__ import annotations

from samovar.lowlevel import Address, keep, libc, local, reinterpret, scratch_array, text_at, u8
from samovar.spec.versions import JAVA_RELEASE
from samovar.vm.launch.files import read_small_file
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.launch.properties import property_value
from samovar.vm.launch.refusals import fail_initialization

LONGEST_PATH = 4096
COMPILER_COMMAND = flag(
    "CompilerProcessCommand", "", "The words that start the compiler, which speaks only on its standard streams."
)


def find_java_home() -> None:
    """It is -Djava.home; else the home that holds this library; else, under -XXaltjvm, the launcher's."""
    home = property_value("java.home")
    if not home:
        home = parent(parent(parent(library_path())))
        if not is_java_home(home):
            home = parent(parent(real_path("/proc/self/exe")))
    if not is_java_home(home):
        fail_initialization(f"No JDK in {home}: it has no lib/modules")
    release = read_small_file(f"{home}/release")
    options.is_debian_jdk = 'IMPLEMENTOR="Debian"' in release or 'IMPLEMENTOR="Ubuntu"' in release
    _, _, rest = release.partition('JAVA_VERSION="')
    version, _, _ = rest.partition('"')
    if version and version.partition(".")[0].partition("-")[0] != f"{JAVA_RELEASE}":
        fail_initialization(f"{home} is JDK {version}; samovar needs JDK {JAVA_RELEASE}")
    options.java_home = keep(home)
    options.library_folder = keep(f"{home}/lib")


def find_compiler() -> None:
    """`samovar home` leaves the command beside the library, and a flag can replace it."""
    command = read_small_file(f"{parent(library_path())}/compiler.command")
    for word in (COMPILER_COMMAND.value.replace(" ", "\n") if COMPILER_COMMAND.given else command).split("\n"):
        if word:
            options.compiler_command.append(keep(word))


def library_path() -> str:
    library = local(libc.DlInfo)
    libc.dladdr(reinterpret(Address, options), library)
    return real_path(text_at(library.file_name))


def real_path(path: str) -> str:
    return text_at(libc.realpath(path, scratch_array(u8, LONGEST_PATH)))


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def is_java_home(folder: str) -> bool:
    return libc.access(f"{folder}/lib/modules", libc.R_OK) == 0
