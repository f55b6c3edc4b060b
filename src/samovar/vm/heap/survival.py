"""How many young objects survive at each age, and so how long it pays to keep them young."""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import Length, Ptr, Struct, static

MAX_AGE = 4
OLD_AGE = MAX_AGE + 1  # Stands for the old regions, as a source or a destination of copies.
AGES = OLD_AGE + 1

LASTING_RATE = 0.7  # When this much of an age survives, keeping it young was a waste.
ASSUMED_RATE = 0.1
ADOPTING_RATE = 0.8  # When this much of eden survives, copying it frees too little.
ADOPTED_FRACTION = 2
NEGLIGIBLE_FRACTION = 128  # Survivors that take up less than this part of eden are cheap to copy again.
PROBE_INTERVAL = 24  # This often, survivors stay young for one collection longer, to see how they fare.


class Survival(Struct):
    present: Annotated[Ptr[int], Length(AGES)]  # The bytes of each age when the last collection began.
    copied: Annotated[Ptr[int], Length(AGES)]  # Those of them that survived it.
    rates: Annotated[Ptr[float], Length(AGES)]  # A running average of their ratio, or zero if it is unknown.
    tenuring_age: int  # A survivor that is already this old is promoted.
    tenures_all: bool  # In this collection alone.
    unprobed: int
    adopted: int  # The regions promoted in place since survival was last measured.

    def favours_adoption(self, eden: int, old: int) -> bool:
        """The sizes are in regions. A change in the program's ways can waste only a part of the old ones."""
        lasts = self.rates[0] > ADOPTING_RATE and self.rates[1] > LASTING_RATE
        return lasts and (self.adopted + eden) * ADOPTED_FRACTION <= old

    def next_age(self, age: int) -> int:
        return age + 1 if age < self.tenuring_age and not self.tenures_all else OLD_AGE

    @property
    def young_copied(self) -> int:
        total = 0
        for age in range(OLD_AGE):
            total += self.copied[age]
        return total

    @property
    def short_lived(self) -> int:
        """The bytes copied out of eden that will die before the next collection, as a larger eden would let them."""
        return int(float(self.copied[0]) * (1.0 - self.rates[1]))

    def forget_ages(self) -> None:
        """Eden has grown so much that what was learnt of its survivors no longer holds."""
        for age in range(1, OLD_AGE):
            self.rates[age] = ASSUMED_RATE
        self.tenuring_age = MAX_AGE

    def learn(self) -> None:
        for age in range(OLD_AGE):
            if self.present[age] > 0:
                rate = float(self.copied[age]) / float(self.present[age])
                self.rates[age] = rate if self.rates[age] == 0.0 else (self.rates[age] + rate) / 2.0
        self.adopted = 0
        age = 0
        while age < MAX_AGE and self.rates[age + 1] < LASTING_RATE:
            age += 1
        self.unprobed += 1
        if self.young_copied * NEGLIGIBLE_FRACTION < self.present[0]:
            age = MAX_AGE
        elif self.unprobed % PROBE_INTERVAL == 0:
            age = min(age + 1, MAX_AGE)
        self.tenuring_age = age


survival = static(Survival, tenuring_age=1)
