"""The VM's flags that the compiler obeys. They reach its process as arguments."""

from typing import NamedTuple

from samovar.targets.platforms import Platform


class Settings(NamedTuple):
    platform: Platform
    merges_accesses: bool = True  # -XX:+MergeStores
    dump_folder: str = ""  # -XX:CompileDumpDirectory
    stress_seed: str | None = None  # -XX:StressSeed, under -XX:+StressGCM


def read_settings(platform: Platform, arguments: list[str]) -> Settings:
    given = dict(argument.partition("=")[::2] for argument in arguments)
    return Settings(platform, "--no-merging" not in given, given.get("--dump-folder", ""), given.get("--stress-seed"))
