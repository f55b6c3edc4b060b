"""The intrinsics as the interpreter calls them: on a frame's words, giving a word or DECLINED."""

from collections.abc import Callable
from typing import NamedTuple

from samovar.lowlevel import Ptr, build_time, u64
from samovar.spec.intrinsics import FOR_BYTECODE, StandIn
from samovar.vm.code.intrinsics import (
    arrays,
    base64,
    big_integers,
    bits,
    chacha,
    checksums,
    ciphers,
    digests,
    keccak,
    reals,
    sorting,
    strings,
)
from samovar.vm.natives.entry import WORD_WRITERS, named_after, types_of, word_reader
from samovar.vm.values import word_of

MODULES = (arrays, base64, big_integers, bits, chacha, checksums, ciphers, digests, keccak, reals, sorting, strings)
SNIPPETS = {name: value for module in MODULES for name, value in vars(module).items()}


class Kernel(NamedTuple):
    holder: str
    name: str
    descriptor: str
    run: Callable[[Ptr[u64]], u64]
    may_decline: bool = False


@build_time
def kernel(key: str, stand_in: StandIn) -> Kernel:
    function, extra = SNIPPETS[stand_in.snippet], stand_in.extra
    parameters, result = types_of(function)
    readers = tuple(word_reader(kind) for kind in parameters[: len(parameters) - len(extra)])
    write: Callable[..., u64] = WORD_WRITERS.get(result, word_of)
    returns_value = result is not None

    def run(words: Ptr[u64]) -> u64:
        if returns_value:
            return write(function(*[read(words[at]) for at, read in enumerate(readers)], *extra))
        function(*[read(words[at]) for at, read in enumerate(readers)])
        return u64(0)

    holder, _, method = key.partition(".")
    name, parenthesis, descriptor = method.partition("(")
    return Kernel(holder, name, parenthesis + descriptor, named_after(function, run, "on_words"), stand_in.may_decline)


KERNELS = tuple(kernel(key, stand_in) for key, stand_in in FOR_BYTECODE.items())
