"""What is known about a study's columns, checked once, with variables as numbers."""

import graphlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from orienteer.arrays import Mask
from orienteer.errors import InputError
from orienteer.graphs.marks import Pair, pairs
from orienteer.learning.answers import Answer
from orienteer.learning.beliefs import Opinions, opinions_of
from orienteer.learning.certainty import Certainty
from orienteer.learning.claims import NEARLY_CERTAIN, Claim, Ruling, claim_of, ruling_of
from orienteer.learning.definitions import Definition, undisputed
from orienteer.learning.naming import Naming
from orienteer.learning.stated import Stated, checked_answer
from orienteer.tables import Derivation

MAX_RULED_ARCS = 30_000_000
"""Each order speaks about every pair of its variables, and each fixed variable about every other."""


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
    def certainty(self) -> Certainty:
        return Certainty(self.names, self.claims, self.rulings)

    @cached_property
    def definitions(self) -> list[Definition]:
        return undisputed(self.derivations, self.certainty, self.opinions) if self.derivations else []

    @cached_property
    def defined(self) -> Mask:
        """The arcs from the inputs of a computed variable."""
        defined = self.certainty.pairs_of(())
        for _, inputs, outcome in self.definitions:
            defined[inputs, outcome] = True
        return defined

    @cached_property
    def permitted(self) -> Mask:
        """The arcs that nothing certain rules out."""
        permitted = ~self.certainty.banned
        for _, inputs, outcome in self.definitions:
            permitted[:, outcome] &= self.defined[:, outcome]
            permitted[outcome, inputs] = False
        if uncaused := [*self.naming.past, *self.naming.context]:
            permitted[:, uncaused] = False
        if self.naming.earliest:
            earliest = np.isin(np.arange(len(permitted)), list(self.naming.earliest))
            permitted &= earliest[:, None] | ~earliest | self.certainty.linked
        permitted.flat[:: len(permitted) + 1] = False
        return permitted

    @cached_property
    def allowed(self) -> Mask:
        """The arcs that a learner may use: those that are permitted, less those that yielded."""
        allowed = self.permitted.copy() if self.yielded else self.permitted
        for arc in self.yielded:
            allowed[arc] = False
        return allowed

    @cached_property
    def linked(self) -> Mask:
        """The pairs that are certainly linked, marked both ways."""
        linked = self.certainty.linked
        return linked | self.defined | self.defined.T if self.definitions else linked

    @cached_property
    def claimed(self) -> Mask:
        """The pairs that some claim is about, marked both ways."""
        return self.certainty.pairs_of(self.claims) | self.linked

    @cached_property
    def certain(self) -> Mask:
        """The links that can run only one way: the paper's K_a."""
        return self.linked & ~self.allowed.T if self.claims or self.definitions else self.linked

    @property
    def precedes(self) -> Mask:
        return self.certainty.precedes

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
        if self is earlier:
            return self.certainty.pairs_of(())
        news = self.certainty.pairs_of([claim for claim in self.claims if claim.origin.fresh])
        for ruling in self.rulings:
            news[ruling.arcs] |= ruling.origin.fresh
        return news | (self.allowed != earlier.allowed)

    def why_banned(self, cause: int, effect: int) -> str:
        first, second = repr(self.names[cause]), repr(self.names[effect])
        if self.certainty.banned[cause, effect]:
            return self.certainty.why_banned(cause, effect)
        if effect in self.naming.past:
            return "the present cannot cause the past"
        if effect in self.naming.earliest:
            return f"{second} never changes within a unit, and {first} does"
        return f"{second if self.defined[:, effect].any() else first} is computed from other columns"

    def with_answers(self, answers: Sequence[Answer], fresh: bool = True) -> "Knowledge":
        """This knowledge and some answers.

        Certain answers that clash with each other are disputed. Raises InputError only if one names an
        unknown variable, or by itself contradicts the certain knowledge.
        """
        if not answers:
            return self
        more = self._with(answers, fresh)
        while clashing := more.certainty.clashing_answers() - more.disputed:
            more = replace(more, disputed=more.disputed | clashing)
        for stated in {replace(each, expert=None) for each in more.disputed - self.disputed}:
            alone = self._unanswered
            replace(alone, stated=(*alone.stated, stated)).certainty.check("answers")
        return more

    def check_authors(self, answers: Sequence[Answer]) -> None:
        """Raise InputError if somebody's certain answers contradict the certain knowledge, or each other."""
        by_author: dict[str | None, list[Answer]] = defaultdict(list)
        for answer in answers:
            if answer.probability in (0, 1):
                by_author[answer.expert].append(replace(answer, expert=None))
        for own in dict.fromkeys(map(tuple, by_author.values())):
            self._unanswered._with(own, fresh=True).certainty.check("answers")

    @cached_property
    def _unanswered(self) -> "Knowledge":
        return Knowledge(self.naming, tuple(each for each in self.stated if each.source != "answer"))

    def _with(self, answers: Sequence[Answer], fresh: bool) -> "Knowledge":
        if fresh:
            known = {*self.names, *self.naming.aliases, *self.naming.unused}
            answers = [checked_answer(answer, known, f"answers.{at}") for at, answer in enumerate(answers)]
        stated = dict.fromkeys([*self.stated, *(Stated.of(answer, fresh) for answer in answers)])
        return replace(self, stated=tuple(stated), answers=(*self.answers, *answers))

    def _most(self, stated: Stated) -> float:
        return NEARLY_CERTAIN if self.disputed and stated in self.disputed else 1.0
