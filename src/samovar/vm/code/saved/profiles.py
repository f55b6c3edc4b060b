"""Profiles that add up over runs.

A method that runs saved code is hardly interpreted, so its profile says little. Recompiling from that alone would
forget what earlier runs taught, and two inputs could undo each other's code for ever. So whenever the compiler asks for
a profile, it gets this run's plus the saved one, and the sum is saved.

A saved profile is a PROFILE answer's numbers, after their count, with identities in place of classes' handles.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from samovar.lowlevel import (
    Dict,
    Inline,
    List,
    Ptr,
    Span,
    Struct,
    bit_count,
    copy_bytes,
    local,
    new,
    new_array,
    reinterpret,
    size_of,
    static,
)
from samovar.spec.questions import Site
from samovar.vm.classfile.members import Method
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.saved.identities import PROFILE, census, subject_of
from samovar.vm.code.saved.saving import buffer
from samovar.vm.code.saved.shelf import EVERY_APPLICATION, shelf

HEADER_LENGTH = 3  # Of a site's numbers: its bci, its type and its length.
FIRST_ROW = 2  # Of TYPES' counts, after the others and the nulls.
MOST_ROWS = 4
LARGEST_COUNT = 1 << 40
THIN_PROFILE = 256  # Invocations. With fewer, another application's profile is better than none.


class Counted(NamedTuple):
    bci: int
    site: int
    counts: Span[int]


def sites_in(numbers: Span[int]) -> Iterator[Counted]:
    start = 1
    while start < len(numbers):
        end = start + HEADER_LENGTH + numbers[start + 2]
        yield Counted(numbers[start], numbers[start + 1], numbers[start + HEADER_LENGTH : end])
        start = end


class History(Struct):
    earlier: Span[int]  # What other runs saved.
    saved_weight: int  # That of this run's profile when it was last saved, or -1.


class Histories(Struct):
    by_subject: Inline[Dict[int, History]]

    def of(self, subject: int, invocations: int) -> History:
        history = self.by_subject.get(subject)
        if history is None:
            history = new(History, saved_weight=-1)
            self.by_subject[subject] = history
            if shelf.read(subject, shelf.application, buffer) or (
                invocations < THIN_PROFILE and shelf.read(subject, EVERY_APPLICATION, buffer)
            ):
                saved = reinterpret(Ptr[int], buffer.content)
                history.earlier = Span[int](new_array(int, saved[0]), saved[0])
                copy_bytes(history.earlier.start, saved + 1, saved[0] * size_of(int))
        return history

    def save(self, subject: int, numbers: Span[int]) -> None:
        buffer.clear()
        saved = reinterpret(Ptr[int], buffer.grow((len(numbers) + 1) * size_of(int)))
        saved[0] = len(numbers)
        copy_bytes(saved + 1, numbers.start, len(numbers) * size_of(int))
        shelf.write(subject, True, buffer)


histories = static(Histories)


def weight_of(numbers: Span[int]) -> int:
    """It grows when a profile says something new: when a count leaves zero, or a trap is added."""
    weight = 0
    for counted in sites_in(numbers):
        for position, count in enumerate(counted.counts):
            if counted.site == Site.TRAPS:
                weight += bit_count(count)
            elif count > 0 and not is_class(counted, position):
                weight += 1
    return weight


def is_class(counted: Counted, position: int) -> bool:
    return counted.site == Site.TYPES and position >= FIRST_ROW and position % 2 == 0


def append_site(total: List[int], counted: Counted) -> int:
    """Give where its counts start."""
    total.append(counted.bci)
    total.append(counted.site)
    total.append(len(counted.counts))
    for count in counted.counts:
        total.append(count)
    return len(total) - len(counted.counts)


def add_row(total: List[int], start: int, klass: int, count: int) -> None:
    """Add to the TYPES site that ends the list."""
    for row in range(start + FIRST_ROW, len(total), 2):
        if total[row] == klass:
            total[row + 1] += count
            return
    if total[start - 1] == FIRST_ROW + 2 * MOST_ROWS:
        total[start] += count
    else:
        total[start - 1] += 2
        total.append(klass)
        total.append(count)


def add_site(total: List[int], start: int, other: Counted) -> None:
    plain = FIRST_ROW if other.site == Site.TYPES else min(len(other.counts), total[start - 1])
    for position in range(plain):
        own, count = total[start + position], other.counts[position]
        total[start + position] = own | count if other.site == Site.TRAPS else min(own + count, LARGEST_COUNT)
    if other.site == Site.TYPES:
        for row in range(FIRST_ROW, len(other.counts), 2):
            add_row(total, start, other.counts[row], other.counts[row + 1])


def add_profiles(earlier: Span[int], current: Span[int], total: List[int]) -> None:
    total.append(current[0] + (earlier[0] if len(earlier) > 0 else 0))
    with local(Dict[int, Counted]) as unmatched:
        for counted in sites_in(current):
            unmatched[counted.bci * len(Site) + counted.site] = counted
        for counted in sites_in(earlier):
            start = append_site(total, counted)
            if (match := unmatched.pop(counted.bci * len(Site) + counted.site)) is not None:
                add_site(total, start, match)
        for counted in unmatched.values():
            append_site(total, counted)


def tell_profile(numbers: Span[int]) -> None:
    """A class that this run has not loaded is left out."""
    answer.numbers.clear()
    answer.numbers.append(numbers[0])
    for counted in sites_in(numbers):
        if counted.site != Site.TYPES:
            append_site(answer.numbers, counted)
            continue
        start = append_site(answer.numbers, Counted(counted.bci, counted.site, counted.counts[:FIRST_ROW]))
        for row in range(FIRST_ROW, len(counted.counts), 2):
            if (klass := census.find(counted.counts[row])) is not None:
                add_row(answer.numbers, start, handles.of_class(klass), counted.counts[row + 1])


def add_saved_profile(method: Method) -> None:
    """`answer` holds this run's profile of the method, and then the sum."""
    current = answer.numbers.span
    for counted in sites_in(current):
        for position, handle in enumerate(counted.counts):
            if is_class(counted, position):
                counted.counts[position] = census.introduce(handles.klass(handle))
    subject = subject_of(method, PROFILE)
    history = histories.of(subject, current[0])
    with local(List[int]) as total:
        add_profiles(history.earlier, current, total)
        if weight_of(current) > history.saved_weight:
            history.saved_weight = weight_of(current)
            histories.save(subject, total.span)
        tell_profile(total.span)
