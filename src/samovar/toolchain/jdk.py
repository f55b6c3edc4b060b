"""Finding the JDK 25 whose class library samovar runs, or fetching one."""

import os
import re
import shutil
import sys
from pathlib import Path

from samovar.spec.versions import JAVA_RELEASE
from samovar.toolchain.cache import cache_folder, locked
from samovar.toolchain.errors import SetupError

CONDA_JAVA_HOME = "lib/jvm"  # Within a conda environment.
REQUIRED_FILES = ("release", "bin/java", "lib/modules", "lib/libjava.so", "lib/libjimage.so")


def find_jdk(given: Path | None = None) -> Path:
    """The home of the JDK in `given`; else of a JDK 25 at JAVA_HOME or on PATH; else of one that is fetched once."""
    if given is not None:
        return checked_jdk(given)
    for candidate in installed_jdks():
        try:
            return checked_jdk(candidate)
        except SetupError:
            continue
    return fetched_jdk()


def installed_jdks() -> list[Path]:
    """The JDKs, of any release, that the environment names."""
    homes = [Path(home)] if (home := os.environ.get("JAVA_HOME")) else []
    if java := shutil.which("java"):
        homes.append(Path(java).resolve().parent.parent)
    return homes


def checked_jdk(folder: Path) -> Path:
    """The real home of the JDK 25 in `folder`, which may also be a conda environment or one of samovar's homes."""
    if not folder.is_dir():
        raise SetupError(f"{folder} is not a folder")
    if (folder / CONDA_JAVA_HOME / "release").exists():
        folder /= CONDA_JAVA_HOME
    release = folder / "release"
    version = re.search(rb'^JAVA_VERSION="((\d+)[^"]*)"', release.read_bytes(), re.M) if release.is_file() else None
    if version is None:
        raise SetupError(f"{folder} is not a JDK: it has no release file that gives a JAVA_VERSION")
    if int(version[2]) != JAVA_RELEASE:
        raise SetupError(f"{folder} is JDK {version[1].decode(errors='replace')}; samovar needs JDK {JAVA_RELEASE}")
    for name in REQUIRED_FILES:
        if not (folder / name).is_file():
            raise SetupError(f"{folder} is not a complete JDK for Linux: it has no {name}")
    # In one of samovar's homes, the module image is a link to the JDK's.
    origin = (folder / "lib/modules").resolve().parent.parent
    return origin if (origin / "release").is_file() else folder.resolve()


def fetched_jdk() -> Path:
    """conda-forge's JDK, in the cache. A conda environment cannot be moved, so a marker says when it is complete."""
    environment = cache_folder() / f"openjdk-{JAVA_RELEASE}"
    complete = environment / "complete"
    if not complete.exists():
        with locked(environment.with_suffix(".lock")):
            if not complete.exists():
                print(
                    f"samovar: no JDK {JAVA_RELEASE} at JAVA_HOME or on PATH; "
                    f"fetching conda-forge's openjdk once, into {environment}",
                    file=sys.stderr,
                )
                shutil.rmtree(environment, ignore_errors=True)
                install_openjdk(environment)
                complete.touch()
    return checked_jdk(environment)


def install_openjdk(environment: Path) -> None:
    # These are slow to import, and almost never needed.
    import asyncio
    import tempfile

    import rattler

    async def install(downloads: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"openjdk {JAVA_RELEASE}.*"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, environment, downloads / "packages", show_progress=sys.stderr.isatty())

    try:
        with tempfile.TemporaryDirectory(prefix="downloads-", dir=environment.parent) as downloads:
            asyncio.run(install(Path(downloads)))
    except Exception as error:  # rattler's errors share no narrower base.
        cause = " ".join(str(error).split())
        raise SetupError(f"could not fetch a JDK ({cause}); install JDK {JAVA_RELEASE} and pass --jdk DIR") from error
