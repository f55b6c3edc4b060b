"""Foreign machines under qemu-user. Debian's packages give each one a JDK and a sysroot, which are unpacked once."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from samovar.toolchain.cache import cache_folder, locked
from samovar.toolchain.errors import SetupError

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
JAVA_PACKAGE = "openjdk-25-jre-headless"
DOWNLOAD_SECONDS = 600


class UnavailableError(SetupError):
    """This host cannot get a sysroot or an emulator."""


@dataclass(frozen=True)
class Port:
    architecture: str  # Debian's name for it.
    suite: str
    emulator_options: tuple[str, ...] = ()
    needs_one_core: bool = False


PORTS = {
    # qemu's default Arm is slow, and on x86 it lets a load-acquire pass a store-release, which hangs HotSpot too.
    "aarch64": Port("arm64", "trixie", ("-cpu", "cortex-a72"), needs_one_core=True),
    "riscv64": Port("riscv64", "trixie"),
    "ppc64le": Port("ppc64el", "sid"),
    "s390x": Port("s390x", "sid"),
    "x86_64": Port("amd64", "trixie"),
}


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=DOWNLOAD_SECONDS).stdout
    except subprocess.CalledProcessError as error:
        raise UnavailableError(f"{command[0]} failed: {error.stderr.strip()[-300:]}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UnavailableError(str(error)) from None


def private_apt(port: Port, state: Path, kinds: tuple[str, ...] = ("deb",)) -> list[str]:
    """The words of an up-to-date apt-get that uses the host's Debian mirror, and none of the host's own state."""
    mirrors = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)", "--no-release-info").split()
    mirror = next((each for each in mirrors if each.rstrip("/").endswith("/debian")), None)
    if mirror is None or not KEYRING.exists():
        raise UnavailableError("this host has no Debian mirror and keyring")
    for folder in ("lists", "archives"):
        (state / folder / "partial").mkdir(parents=True)
    (state / "status").touch()
    (state / "list").write_text("".join(f"{kind} [signed-by={KEYRING}] {mirror} {port.suite} main\n" for kind in kinds))
    settings = {
        "Dir::State": state,
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
        "Dir::Etc::sourcelist": state / "list",
        "Dir::Etc::sourceparts": "-",
        "APT::Architecture": port.architecture,
        "APT::Architectures": port.architecture,
        "Acquire::Languages": "none",
    }
    apt = ["apt-get", *(f"-o{name}={value}" for name, value in settings.items())]
    output_of(*apt, "update")
    return apt


def download(port: Port, package: str, state: Path) -> list[Path]:
    """Fetch a package and what it depends on."""
    output_of(*private_apt(port, state), "install", "--download-only", "--yes", "--no-install-recommends", package)
    return sorted((state / "archives").glob("*.deb"))


def unpacked(name: str, package: str) -> Path:
    """A root folder that holds a package for the named machine."""
    root = cache_folder() / "sysroots" / f"{package}-{name}"
    with locked(root.with_suffix(".lock")):
        if not root.exists():
            with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
                unfinished = Path(scratch, "root")
                for archive in download(PORTS[name], package, Path(scratch)):
                    output_of("dpkg", "--extract", archive, unfinished)
                for folder in ("lib", "lib64"):
                    if not (unfinished / folder).exists():
                        (unfinished / folder).symlink_to(f"usr/{folder}")
                for link in [path for path in unfinished.rglob("*") if path.is_symlink()]:
                    if (destination := link.readlink()).is_absolute():
                        link.unlink()
                        link.symlink_to(root / destination.relative_to("/"))
                unfinished.rename(root)
    return root


def sysroot(name: str) -> Path:
    return unpacked(name, JAVA_PACKAGE)


def foreign_jdk(name: str) -> Path:
    return sysroot(name) / f"usr/lib/jvm/java-25-openjdk-{PORTS[name].architecture}"


def emulator(name: str) -> str:
    """The installed qemu-user, else Debian's, which is statically linked."""
    return shutil.which(f"qemu-{name}") or str(unpacked(os.uname().machine, "qemu-user") / f"usr/bin/qemu-{name}")


def emulated(name: str) -> list[str]:
    """The words that go before a foreign program's."""
    port = PORTS[name]
    pinning = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))] if port.needs_one_core else []
    return [*pinning, emulator(name), *port.emulator_options, "-L", str(sysroot(name))]
