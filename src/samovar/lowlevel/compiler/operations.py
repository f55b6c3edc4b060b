"""The table of the functions that the compiler implements itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from samovar.lowlevel.compiler.values import Value

Emitter = TypeVar("Emitter", bound=Callable[..., Value])


class Operation(NamedTuple):
    emit: Callable[..., Value]
    folds: bool  # Python evaluates it when its arguments are constants.


OPERATIONS: dict[Any, Operation] = {}


def implements(function: object, *leading: object, folds: bool = True) -> Callable[[Emitter], Emitter]:
    def register(emit: Emitter) -> Emitter:
        OPERATIONS[function] = Operation(partial(emit, *leading), folds)
        return emit

    return register


primitive = partial(implements, folds=False)
