"""Whose each mention is: related spellings become one person, and namesakes two.

Each part of the mentions, from the best photographed down, has three kinds of owner to choose
from: someone who already bears its spelling, someone with a related spelling, or someone new.
The odds of each are a prior from the names, times the likelihood of the part's faces.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.looks import Portraits
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.parts import Parts, Spellings
from mildml.naming.people.pins import Pins
from mildml.naming.people.profiles import Profiles

SURE_MERGE, SURE_WORD, WORTH_PROPOSING = 0.98, 0.9, 0.4
# The prior odds that a name which somebody bears is someone else's as well.
NAMESAKE_ODDS, FAMILY_WORD_ODDS, VARIANT_ODDS = 0.05, 0.5, 0.1
TWO_IN_ONE_PHOTO = 100.0  # multiplies them
# Where both faces are in more of a look's photos, the name went to a companion by mistake.
MOST_MEETINGS = 0.4
FEWEST_TO_ASK, FEWEST_TO_SPLIT = 1.3, 2.3  # photos, counted by their probabilities
WORTH_ASKING, WORTH_DOUBTING = 0.1, 0.3  # the probability of a namesake
PIN_ODDS = 20.0
LEAST_SUPPORT = 2.0  # the likelihood ratio below which faces say nothing for a merge
MOST_RELATED = 64
# One face with a full name is not enough to rename a crowd of faces with a short one.
MOST_BARE_PER_FULL = 10
MOST_SIDE_BY_SIDE = 0.15  # of a part's photos, in which the other person has a face too


@dataclass(frozen=True)
class Identities:
    """People are numbered: first the known ones, then one for each part that founded someone."""

    # Per mention.
    person: Indices
    certainty: Floats  # that it is this person, not another of its spelling
    recognised: Flags  # its face recurs under its name, or matches its person
    merges: list[tuple[int, int, float]]
    splits: list[tuple[int, Indices, float]]  # a person, and mentions that may be a namesake's


class Placer:
    """Gives the parts to people, one after the other."""

    def __init__(
        self,
        mentions: Mentions,
        known: KnownPeople,
        spellings: Spellings,
        portraits: Portraits,
        parts: Parts,
        pins: Pins,
        profiles: Profiles,
    ) -> None:
        self._mentions, self._known, self._spellings = mentions, known, spellings
        self._portraits, self._parts, self._pins, self._profiles = portraits, parts, pins, profiles
        size = len(mentions)
        recurs = np.isin(np.arange(size), parts.recurring)
        self._found = Identities(np.full(size, -1), np.ones(size), recurs, [], [])
        # By spelling: who bears it in how many photos, and whether it is someone's own name.
        self._bearers: dict[int, dict[int, float]] = defaultdict(dict)
        self._is_owned = np.zeros(len(mentions.keys), bool)
        for spelling, claimants in known.claimants.items():
            self._bearers[spelling] = dict.fromkeys(claimants, 0.5)
            self._is_owned[spelling] = not spellings.is_bare[spelling] or any(
                known.is_decided(one) or known.spelling_of(one) == spelling for one in claimants
            )

    def place(self, tied: dict[int, int]) -> Identities:
        """`tied` gives the people of the mentions that confirmed faces have taken."""
        parts, spellings, found = self._parts, self._spellings, self._found
        for index, person in tied.items():
            found.person[index] = person
            self._bearers[int(self._mentions.spelling[index])][person] += 1

        # Most names have one look and no relatives, and so nothing to decide.
        is_plain = np.bincount(parts.spelling, minlength=len(self._is_owned)) == 1
        is_plain[[*spellings.related, *self._known.claimants]] = False
        found.person[parts.mentions] = np.repeat(
            np.where(is_plain[parts.spelling], len(self._known) + np.arange(len(parts)), -1),
            np.diff(parts.start),
        )
        for part in np.flatnonzero(is_plain[parts.spelling]).tolist():
            self._bearers[int(parts.spelling[part])][len(self._known) + part] = parts.weight[part]

        rest = np.flatnonzero(~is_plain[parts.spelling])
        total = np.bincount(parts.spelling, parts.weight)[parts.spelling[rest]].round(4)
        is_bare = spellings.is_bare[parts.spelling[rest]]
        rest = rest[
            np.lexsort((-parts.weight[rest].round(4), parts.spelling[rest], -total, is_bare))
        ]
        self._place_pinned(rest[parts.pinned[rest] >= 0].tolist())
        for part in rest[parts.pinned[rest] < 0].tolist():
            self._place_free(part)
        for spelling, bearers in self._bearers.items():
            if len(bearers) > 1 and not spellings.is_bare[spelling]:
                self._share_out(spelling)
        return found

    def _place_pinned(self, pinned: list[int]) -> None:
        """Everyone keeps their main look. Another may follow faces that the user split off."""
        parts, known, pins = self._parts, self._known, self._pins

        def merit(part: int) -> tuple[bool, float]:
            is_name = parts.spelling[part] == known.spelling_of(parts.pinned[part])
            return bool(is_name and parts.is_look[part]), round(parts.weight[part], 4)

        pinned = sorted(pinned, key=merit, reverse=True)
        main = {int(parts.pinned[part]): part for part in reversed(pinned)}
        for person, part in main.items():
            self._give(part, person)
        for part in pinned:
            person, members = int(parts.pinned[part]), parts.members(part)
            if main[person] == part:
                continue
            odds = self._bearer_odds(part)
            namesake = self._new_odds(part, person)
            if pins.is_firm[members].any():
                self._give(part, person)
                continue
            rivals = [person, *filter(self._profiles.is_confirmed, odds)]
            named = (one for one in rivals if known.spelling_of(one) == parts.spelling[part])
            favourite = next(named, person)
            best = max(rivals, key=lambda one: odds[one] * (PIN_ODDS if one == favourite else 1))
            self._give_to_bearer(part, best, odds, namesake)
            if pins.is_decided[members].any() and self._spellings.is_bare[parts.spelling[part]]:
                self._found.certainty[members] = 1
        self._profiles.fall_back_on_anchors()

    def _place_free(self, part: int) -> None:
        parts, spellings = self._parts, self._spellings
        spelling, new = int(parts.spelling[part]), len(self._known) + part
        odds = self._bearer_odds(part)
        bearer = max(odds, key=odds.__getitem__, default=new)
        new_odds = self._new_odds(part, bearer) if odds else 1.0
        related = self._related_odds(part)
        relative = max(related, key=related.__getitem__, default=new)
        total = sum(odds.values()) + new_odds + sum(related.values())
        chance = related.get(relative, 0) / total if total else 0.0

        outnumbers = (
            spellings.is_bare[spelling]
            and not self._known.is_decided(relative)
            and parts.weight[part] > MOST_BARE_PER_FULL * self._profiles.weight[relative]
        )
        if chance >= (SURE_WORD if spellings.is_bare[spelling] else SURE_MERGE) and not outnumbers:
            self._give(part, relative)
            self._found.recognised[parts.members(part)] = True
        elif odds and (odds[bearer] >= new_odds or not self._may_found(part)):
            self._give_to_bearer(part, bearer, odds | related, new_odds)
        else:
            if self._is_owned[spelling] and odds and not spellings.is_surname[spelling]:
                self._found.merges.append((new, bearer, odds[bearer] / total))
            if chance >= WORTH_PROPOSING:
                self._found.merges.append((new, relative, chance))
            self._give(part, new)
            self._is_owned[spelling] = True

    def _may_found(self, part: int) -> bool:
        spelling = self._parts.spelling[part]
        if self._spellings.is_surname[spelling] or not self._is_owned[spelling]:
            return True
        fewest = FEWEST_TO_ASK if self._spellings.is_family[spelling] else FEWEST_TO_SPLIT
        return bool(self._parts.photos[part] >= fewest) and not self._profiles.are_weak

    def _bearer_odds(self, part: int) -> dict[int, float]:
        bearers = self._bearers[int(self._parts.spelling[part])]
        if not bearers:
            return {}
        shares = np.array(list(bearers.values())) / sum(bearers.values())
        likelihoods = self._profiles.likelihoods(part, list(bearers), may_age=True)
        allowed = [self._allows(part, person) for person in bearers]
        return dict(zip(bearers, (shares * likelihoods * allowed).tolist(), strict=True))

    def _new_odds(self, part: int, bearer: int) -> float:
        """The prior odds that a spelling which somebody bears means someone else here."""
        spelling, spellings = int(self._parts.spelling[part]), self._spellings
        is_owned = self._is_owned[spelling]
        if spellings.is_surname[spelling] or (spellings.is_bare[spelling] and not is_owned):
            return self._novelty(spelling)
        if min(self._parts.photos[part], self._profiles.weight[bearer]) < FEWEST_TO_ASK:
            return 0.0
        if not is_owned:
            return VARIANT_ODDS
        odds = FAMILY_WORD_ODDS if spellings.is_family[spelling] else NAMESAKE_ODDS
        together, share = self._profiles.meetings(part, bearer)
        if share > MOST_MEETINGS:
            return 0.0
        return odds * (TWO_IN_ONE_PHOTO if together else 1)

    def _novelty(self, spelling: int) -> float:
        """A word that has meant the same people often is less likely to mean another."""
        return float(max(sum(self._bearers[spelling].values()), 1) ** -0.5)

    def _related_odds(self, part: int) -> dict[int, float]:
        spelling, weight = int(self._parts.spelling[part]), self._profiles.weight
        is_bare, bearers = self._spellings.is_bare[spelling], self._bearers[spelling]
        if self._parts.weight[part] == 0 or (not is_bare and spelling in self._known.claimants):
            return {}
        priors: dict[int, float] = {}
        for other, odds in self._spellings.related.get(spelling, {}).items():
            for person in self._bearers.get(other, {}):
                if person not in bearers and (weight[person] > 0 or person < len(self._known)):
                    priors[person] = max(odds, priors.get(person, 0))
        if not priors:
            return {}
        people = sorted(priors, key=lambda person: -round(float(weight[person]), 4))[:MOST_RELATED]
        shares = weight[people] + 0.5 if is_bare else np.ones(len(people))
        scale = self._novelty(spelling) if is_bare else VARIANT_ODDS if bearers else 1.0
        shares *= scale / shares.sum()
        likelihoods = self._profiles.likelihoods(part, people)
        return {
            person: priors[person] * likelihood * share
            for person, likelihood, share in zip(people, likelihoods, shares, strict=True)
            # A name alone counts only for the roster's people, who may have no face to compare.
            if (likelihood > LEAST_SUPPORT or (weight[person] == 0 and not is_bare))
            and self._allows(part, person)
            and not self._stand_side_by_side(part, person)
        }

    def _allows(self, part: int, person: int) -> bool:
        """Only a single face can be ruled out: those that the user rejected are in no look."""
        members = self._parts.members(part)
        spelling = self._parts.spelling[part]
        is_theirs = person in self._bearers[spelling] and not self._spellings.is_bare[spelling]
        return is_theirs or len(members) > 1 or self._may_be(members[0], person)

    def _may_be(self, index: int, person: int) -> bool:
        rejected = self._known.rejections.get(self._portraits.face[index], ())
        return person not in rejected and self._known.alive(person, self._mentions.photo[index])

    def _stand_side_by_side(self, part: int, person: int) -> bool:
        pictured, owner = self._portraits.pictured, self._found.person
        members = [index for index in self._parts.members(part)[:50] if pictured[index] > 0.5]
        together = sum(
            any(
                owner[other] == person and pictured[other] + pictured[index] > 1.5
                for other in self._mentions.in_photo(self._mentions.photo[index])
            )
            for index in members
        )
        return together > MOST_SIDE_BY_SIDE * len(members)

    def _give_to_bearer(
        self, part: int, person: int, odds: dict[int, float], new_odds: float
    ) -> None:
        """A slight chance of a namesake is a question only: the name is right either way."""
        members, total = self._parts.members(part), sum(odds.values()) + new_odds
        if self._spellings.is_bare[self._parts.spelling[part]] and total:
            self._found.certainty[members] = odds[person] / total
            self._found.recognised[members] |= odds[person] > 1
        elif new_odds > WORTH_ASKING * total:
            self._found.splits.append((person, members, new_odds / total))
            if new_odds > WORTH_DOUBTING * total:
                self._found.certainty[members] = 1 - new_odds / total
        self._give(part, person)

    def _give(self, part: int, person: int) -> None:
        members, bearers = self._parts.members(part), self._bearers[int(self._parts.spelling[part])]
        self._found.person[members] = person
        bearers[person] = bearers.get(person, 0) + max(self._parts.weight[part], 0.01)
        self._profiles.add(part, person)

    def _share_out(self, spelling: int) -> None:
        """Where several people bear a name, each of its mentions goes by its own face."""
        found, bearers = self._found, self._bearers[spelling]
        people = list(bearers)
        shares = np.array(list(bearers.values()))
        for part in np.flatnonzero(self._parts.spelling == spelling).tolist():
            members = self._parts.members(part)
            members = members[~self._pins.is_decided[members]]
            odds = self._profiles.mention_likelihoods(members, people) * shares
            for index, row in zip(members.tolist(), odds, strict=True):
                allowed = row * [self._may_be(index, person) for person in people]
                if allowed.any():
                    found.person[index] = people[allowed.argmax()]
                    certainty = allowed.max() / allowed.sum()
                    found.certainty[index] = min(found.certainty[index], certainty)
