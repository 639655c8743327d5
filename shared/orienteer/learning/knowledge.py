"""What is known about a study's columns, checked once, with variables as numbers."""

import graphlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from orienteer.errors import InputError
from orienteer.graphs.cycles import a_cycle, among_cycles
from orienteer.graphs.marks import Mask, pairs
from orienteer.learning.answers import Answer
from orienteer.learning.beliefs import Opinions, opinions_of
from orienteer.learning.claims import NEARLY_CERTAIN, Claim, Ruling, claim_of, ruling_of
from orienteer.learning.naming import Naming
from orienteer.learning.stated import Stated, checked_answer
from orienteer.tables import Derivation

Pair = tuple[int, int]

MAX_RULED_ARCS = 30_000_000
"""Each order speaks about every pair of its variables, and each fixed variable about every other."""


class CertainCycle(InputError):
    """Certain arcs that form a cycle. The message names every variable on it."""


@dataclass(frozen=True)
class Knowledge:
    naming: Naming
    stated: tuple[Stated, ...] = ()
    """All of it, answers included."""
    answers: tuple[Answer, ...] = ()
    """All so far, be they "unknown"."""
    derivations: tuple[Derivation, ...] = ()
    """Variables that the table shows to be computed. Each holds unless somebody says otherwise."""
    disputed: frozenset[Stated] = frozenset()
    """Certain answers that clash with other answers, and so count as nearly certain."""
    yielded: Mapping[Pair, float] = field(default_factory=dict)
    """Arcs that the search must do without, since a belief outweighs the data's log odds for each."""

    @property
    def names(self) -> Sequence[str]:
        return self.naming.names

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        found = (claim_of(stated, self.naming, self._most(stated)) for stated in self.stated)
        return tuple(filter(None, found))

    @cached_property
    def rulings(self) -> tuple[Ruling, ...]:
        # A fixed variable may be caused by another that is fixed for certain, or in the same expert's view.
        fixed: dict[str | None, set[str]] = defaultdict(set)
        certainly_fixed: set[str] = set()
        for stated in self.stated:
            if stated.said == "fixed" and stated.probability > 0.5:
                (certainly_fixed if stated.probability == 1 else fixed[stated.expert]).update(
                    stated.variables
                )
        rulings, room = [], MAX_RULED_ARCS
        for stated in self.stated:
            own = fixed[stated.expert] if stated.probability < 1 else ()
            spared = certainly_fixed.union(own) if stated.said == "fixed" else ()
            if ruling := ruling_of(stated, self.naming, spared, self._most(stated)):
                rulings.append(ruling)
                if (room := room - len(ruling.arcs[0])) < 0:
                    problem = (
                        f"The orders and fixed variables speak about over {MAX_RULED_ARCS:,} pairs in all."
                    )
                    raise InputError(problem, "knowledge")
        return tuple(rulings)

    @cached_property
    def opinions(self) -> Opinions:
        return opinions_of(self.claims, self.rulings, len(self.names))

    @cached_property
    def definitions(self) -> list[tuple[Derivation, list[int], int]]:
        """The derivations that nothing stated speaks against, each with its inputs and its outcome."""
        if not self.derivations:
            return []
        directions, links = self.opinions.direction.pooled({}), self.opinions.link.pooled({})
        known, kept = self._stated_certain | self.precedes, []
        for derivation in self.derivations:
            *inputs, outcome = (self.names.index(name) for name in (*derivation.inputs, derivation.name))
            against = (directions[:, outcome] < 0) | (links[:, outcome] < 0) | (self._banner[:, outcome] >= 0)
            other_causes = (links[:, outcome] > 0) & (directions[:, outcome] >= 0)
            other_causes[inputs] = False
            trial = known.copy()
            trial[inputs, outcome] = True
            if not (against[inputs].any() or other_causes.any() or among_cycles(trial).any()):
                kept.append((derivation, inputs, outcome))
                known = trial
        # A stated link out of a computed variable could now run one way only, and close a cycle.
        closed = np.isin(np.arange(len(known)), [outcome for *_, outcome in kept])
        return [] if among_cycles(known | (self._stated_links & closed[:, None] & ~known.T)).any() else kept

    @cached_property
    def defined(self) -> Mask:
        """The arcs from the inputs of a computed variable."""
        defined = self._none()
        for _, inputs, outcome in self.definitions:
            defined[inputs, outcome] = True
        return defined

    @cached_property
    def permitted(self) -> Mask:
        """The arcs that nothing certain rules out."""
        permitted = (self._banner < 0) & ~self.defined.T & (self.defined | ~self.defined.any(0))
        permitted[:, [*self.naming.past, *self.naming.context]] = False
        if self.naming.earliest:
            earliest = np.isin(np.arange(len(permitted)), list(self.naming.earliest))
            permitted &= earliest[:, None] | ~earliest | self._stated_links
        np.fill_diagonal(permitted, False)
        return permitted

    @cached_property
    def allowed(self) -> Mask:
        """The arcs that a learner may use: those that are permitted, less those that yielded."""
        allowed = self.permitted.copy()
        for arc in self.yielded:
            allowed[arc] = False
        return allowed

    @cached_property
    def linked(self) -> Mask:
        """The pairs that are certainly linked, marked both ways."""
        return self._stated_links | self.defined | self.defined.T

    @cached_property
    def claimed(self) -> Mask:
        """The pairs that some claim is about, marked both ways."""
        return self._pairs_of(self.claims) | self.linked

    @cached_property
    def certain(self) -> Mask:
        """The links that can run only one way: the paper's K_a."""
        return self.linked & ~self.allowed.T

    @cached_property
    def precedes(self) -> Mask:
        """`precedes[a, b]`: tiers or a certain order put a before b, so that no path leads from b to a."""
        precedes = self._none()
        for ruling in self.rulings:
            if ruling.origin.said == "order" and ruling.probability == 1:
                precedes[ruling.arcs[::-1]] = True
        return precedes

    @cached_property
    def causes_first(self) -> list[Pair]:
        """The certain arcs, each after all those that lead to it."""
        parents: dict[int, list[int]] = {}
        for cause, effect in pairs(self.certain):
            parents.setdefault(effect, []).append(cause)
        order = graphlib.TopologicalSorter(parents).static_order()
        return [(cause, effect) for effect in order for cause in parents.get(effect, ())]

    @cached_property
    def asked(self) -> frozenset[Pair]:
        """The pairs, lower number first, that have had an answer."""
        number, about_pairs = self.naming.number, (each for each in self.answers if each.kind == "pair")
        ends = [(number(each.variables[0], each.lag), number(each.variables[1])) for each in about_pairs]
        return frozenset((min(a, b), max(a, b)) for a, b in ends if a is not None and b is not None)

    def news_since(self, earlier: "Knowledge") -> Mask:
        """The pairs of which this says more than the `earlier` knowledge that it was made from."""
        news = self._pairs_of([claim for claim in self.claims if claim.origin.fresh])
        for ruling in self.rulings:
            news[ruling.arcs] |= ruling.origin.fresh
        return news | (self.allowed != earlier.allowed)

    def banned_by(self, cause: int, effect: int) -> Stated | None:
        """What rules the arc out for certain, if anything that was stated does."""
        at = self._banner[cause, effect]
        return self.stated[at] if at >= 0 else None

    def why_banned(self, cause: int, effect: int) -> str:
        first, second, stated = (
            repr(self.names[cause]),
            repr(self.names[effect]),
            self.banned_by(cause, effect),
        )
        if stated is None and effect in self.naming.past:
            return "the present cannot cause the past"
        if stated is None and effect in self.naming.earliest:
            return f"{second} never changes within a unit, and {first} does"
        if stated is None:
            return f"{second if self.defined[:, effect].any() else first} is computed from other columns"
        if stated.said == "ban":
            return f"{first} -> {second} is forbidden"
        if stated.said == "fixed":
            return f"{second} is fixed"
        if stated.said == "order":
            return f"{second} is in an earlier {'tier' if stated.source == 'tiers' else 'group'} than {first}"
        unrelated = stated.said == "unrelated" or stated.existence == 0
        return (
            f"a certain {stated.source} says {'they are unrelated' if unrelated else f'{second} -> {first}'}"
        )

    def with_answers(self, answers: Sequence[Answer], fresh: bool = True) -> "Knowledge":
        """This knowledge and some answers.

        Certain answers that clash with each other are disputed. Raises InputError only if one names an
        unknown variable, or by itself contradicts the certain knowledge.
        """
        if not answers:
            return self
        more = self._with(answers, fresh)
        while clashing := more._clashing_answers():
            more = replace(more, disputed=more.disputed | clashing)
        alone = replace(self, stated=tuple(s for s in self.stated if s.source != "answer"), derivations=())
        for stated in {replace(each, expert=None) for each in more.disputed - self.disputed}:
            replace(alone, stated=(*alone.stated, stated), disputed=frozenset()).checked("answers")
        return more.checked("answers")

    def check_authors(self, answers: Sequence[Answer]) -> None:
        """Raise InputError if somebody's certain answers contradict the certain knowledge, or each other."""
        alone = replace(self, stated=tuple(s for s in self.stated if s.source != "answer"), derivations=())
        by_author: dict[str | None, list[Answer]] = defaultdict(list)
        for answer in answers:
            if answer.probability in (0, 1):
                by_author[answer.expert].append(replace(answer, expert=None))
        for own in dict.fromkeys(map(tuple, by_author.values())):
            alone._with(own, fresh=True).checked("answers")

    def checked(self, field: str) -> "Knowledge":
        """This knowledge, unless no graph could satisfy it."""
        for a, b in pairs(self._contradicted())[:1]:
            names = f"{self.names[a]!r} and {self.names[b]!r}"
            reasons = " and ".join(dict.fromkeys([self.why_banned(a, b), self.why_banned(b, a)]))
            problem = f"{names} are stated to be linked, but {reasons}"
            if self._certainly_hidden[a, b]:
                problem = f"it is certain both that {names} share only a hidden cause, and that they do not"
            elif not self._stated_links[a, b]:
                problem = reasons
            raise InputError(f"The knowledge contradicts itself: {problem}.", field)
        if cycle := a_cycle(self._stated_certain | self.precedes):
            path = " -> ".join(repr(self.names[variable]) for variable in cycle)
            reasons = "; ".join(self.why_banned(effect, cause) for cause, effect in pairwise(cycle))
            raise CertainCycle(f"Certain knowledge forms a cycle: {path} ({reasons}).", field)
        return self

    def _with(self, answers: Sequence[Answer], fresh: bool) -> "Knowledge":
        if fresh:
            known = {*self.names, *self.naming.aliases}
            answers = [checked_answer(answer, known, f"answers.{at}") for at, answer in enumerate(answers)]
        stated = dict.fromkeys([*self.stated, *(Stated.of(answer, fresh) for answer in answers)])
        return replace(self, stated=tuple(stated), answers=(*self.answers, *answers))

    def _most(self, stated: Stated) -> float:
        return NEARLY_CERTAIN if self.disputed and stated in self.disputed else 1.0

    def _contradicted(self) -> Mask:
        banned = self._banner >= 0
        unlinkable = self._stated_links & banned & banned.T
        causal = self._pairs_of([claim for claim in self.claims if claim.hidden == 0 or claim.existence == 0])
        return unlinkable | (self._certainly_hidden & causal) | (self.precedes & self.precedes.T)

    def _clashing_answers(self) -> set[Stated]:
        """The certain answers that take part in a contradiction or, if there is none, in a cycle."""
        trouble = self._contradicted()
        if not trouble.any():
            arcs = self._stated_certain | self.precedes
            inside = among_cycles(arcs)
            trouble = (arcs | arcs.T) & inside & inside[:, None]
        clashing = [claim.origin for claim in self.claims if trouble[claim.pair]]
        clashing += [ruling.origin for ruling in self.rulings if trouble[ruling.arcs].any()]
        return {
            each for each in clashing if each.source == "answer" and each.probability in (0, 1)
        } - self.disputed

    @cached_property
    def _banner(self) -> NDArray[np.int32]:
        """For each arc, the place in `stated` of something that bans it for certain, or -1."""
        banner = np.full((len(self.names),) * 2, -1, np.int32)
        place = {id(stated): at for at, stated in enumerate(self.stated)}
        for ruling in sorted(self.rulings, key=lambda ruling: ruling.origin.said == "ban"):
            if ruling.probability == 1:
                banner[ruling.arcs] = place[id(ruling.origin)]
        for claim in self.claims:
            for arc in claim.banned:
                banner[arc] = place[id(claim.origin)]
        return banner

    @cached_property
    def _stated_links(self) -> Mask:
        return self._pairs_of([claim for claim in self.claims if claim.existence == 1])

    @cached_property
    def _stated_certain(self) -> Mask:
        return self._stated_links & (self._banner.T >= 0)

    @cached_property
    def _certainly_hidden(self) -> Mask:
        return self._pairs_of([claim for claim in self.claims if claim.hidden == 1])

    def _pairs_of(self, claims: Collection[Claim]) -> Mask:
        marked = self._none()
        for claim in claims:
            marked[claim.cause, claim.effect] = marked[claim.effect, claim.cause] = True
        return marked

    def _none(self) -> Mask:
        return np.zeros((len(self.names),) * 2, np.bool_)
