"""What verifying a class asked about other classes. The same bytes are valid wherever the answers are the same.

Premises are text. Each is its kind, its answer and two operands, and a full stop, which no name holds, ends each part.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from samovar.lowlevel import Dict, Inline, List, Struct, u8
from samovar.vm.texts import add_text

ANCESTRY = "^"  # The first operand names its superclasses.
SUBTYPE = "<"  # Whether the first type is assignable to the second.
PROTECTED = "#"  # Whether, in the named superclass, the member at a pool index is protected and in another package.


class Premise(NamedTuple):
    kind: str
    answer: bool
    first: str
    second: str


class Premises(Struct):
    text: Inline[List[u8]]
    asked: Inline[Dict[tuple[int, int], bool]]
    is_incomplete: bool  # The verifier looked at another class in some other way.

    def is_new(self, first: int, second: int) -> bool:
        if (first, second) in self.asked:
            return False
        self.asked[first, second] = True
        return True

    def add(self, premise: Premise) -> None:
        add_text(self.text, f"{premise.kind}{int(premise.answer)}{premise.first}.{premise.second}.")


def premises_in(text: str) -> Iterator[Premise]:
    while text:
        first, _, rest = text[2:].partition(".")
        second, _, rest = rest.partition(".")
        yield Premise(text[:1], text[1:2] == "1", first, second)
        text = rest
