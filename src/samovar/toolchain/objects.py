"""Turns LLVM IR into object files, through a cache that any number of builds can share."""

from __future__ import annotations

import hashlib
import multiprocessing
import os
import time
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

from samovar.lowlevel import Target
from samovar.toolchain.errors import SetupError

OPTIMIZATION_LEVEL = 2
MOST_WORKERS = 8
SECONDS_KEPT_UNUSED = 7 * 24 * 3600


class Processor(NamedTuple):
    """The part of a target that LLVM needs."""

    triple: str
    cpu: str
    features: str
    code_model: str

    @classmethod
    def of(cls, target: Target) -> Processor:
        return cls(target.triple, target.cpu, target.features, target.code_model)


@cache
def _machine(processor: Processor) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(processor.triple).create_target_machine(
        cpu=processor.cpu,
        features=processor.features,
        opt=OPTIMIZATION_LEVEL,
        reloc="pic",
        codemodel=processor.code_model,
    )


def with_data_layout(target: Target, text: str) -> str:
    return f'target datalayout = "{_machine(Processor.of(target)).target_data}"\n{text}'


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def _compile(processor: Processor, name: str, text: str, path: Path) -> None:
    machine = _machine(processor)
    try:
        module = llvm.parse_assembly(text)
        module.verify()
    except RuntimeError as error:
        path.with_suffix(".ll").write_text(text)
        raise SetupError(f"LLVM rejects {name}, saved as {path.with_suffix('.ll')}: {error}") from None
    module.name = name
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(OPTIMIZATION_LEVEL))
    builder.getModulePassManager().run(module, builder)
    write_atomically(path, machine.emit_object(module))


def compile_modules(target: Target, modules: Mapping[str, str], folder: Path) -> list[Path]:
    """Return an object file for each module, compiling those that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    processor, paths, missing = Processor.of(target), [], []
    recipe = f"{processor} {llvmlite.__version__} {OPTIMIZATION_LEVEL}"
    for name, text in modules.items():
        paths.append(folder / f"{hashlib.blake2b(f'{recipe} {name} {text}'.encode(), digest_size=16).hexdigest()}.o")
        try:
            os.utime(paths[-1])
        except FileNotFoundError:
            missing.append((processor, name, with_data_layout(target, text), paths[-1]))
    missing.sort(key=lambda job: -len(job[2]))
    if missing:
        workers = min(len(os.sched_getaffinity(0)), len(missing), MOST_WORKERS)
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
            for job, outcome in [(job, pool.submit(_compile_if_missing, *job)) for job in missing]:
                try:
                    outcome.result()
                except BrokenProcessPool:
                    raise SetupError(f"LLVM aborted, in or near {job[1]}") from None
        _remove_unused(folder)
    return paths


def _remove_unused(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(FileNotFoundError):  # Another build may be removing it too.
            if path.stat().st_mtime < time.time() - SECONDS_KEPT_UNUSED:
                path.unlink()


def _compile_if_missing(processor: Processor, name: str, text: str, path: Path) -> None:
    if not path.exists():  # Another build may have made it meanwhile.
        _compile(processor, name, text, path)
