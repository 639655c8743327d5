"""What experts know, checked once, with variables as numbers."""

import graphlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from orienteer.errors import InputError
from orienteer.graphs.marks import Mask, pairs
from orienteer.learning.answers import Answer, answer_from
from orienteer.learning.schemas import KnowledgeSchema
from orienteer.tables.names import require_known, tidy
from orienteer.validation import load

Json = Mapping[str, Any]

_KNOWLEDGE = KnowledgeSchema()


class CertainCycle(InputError):
    """Certain arcs that form a cycle. The message names every variable on it."""


@dataclass(frozen=True)
class Claim:
    """A statement or an answer about one pair."""

    cause: int
    effect: int
    probability: float
    """The belief in this direction, given a link. Never below 0.5."""
    existence: float
    """The belief in a link."""
    source: str
    expert: str | None
    fresh: bool = False
    """Whether it is an answer that came after the phases were run."""

    @property
    def pair(self) -> tuple[int, int]:
        return min(self.cause, self.effect), max(self.cause, self.effect)


@dataclass(frozen=True)
class Knowledge:
    names: Sequence[str]
    claims: tuple[Claim, ...] = ()
    forbidden: frozenset[tuple[int, int]] = frozenset()
    tiers: Mapping[int, int] = field(default_factory=dict)
    answers: tuple[Answer, ...] = ()
    """All so far, be they "unknown"."""

    @cached_property
    def asked(self) -> frozenset[tuple[int, int]]:
        """The pairs, lower number first, that have had an answer."""
        number = {name: at for at, name in enumerate(self.names)}
        asked = ([number[name] for name in each.variables] for each in self.answers if each.kind == "pair")
        return frozenset((min(pair), max(pair)) for pair in asked)

    def news_since(self, earlier: "Knowledge") -> Mask:
        """The pairs of which this says more than the `earlier` knowledge that it was made from."""
        news = np.zeros_like(earlier.linked)
        for claim in self.claims:
            news[claim.pair] |= claim.fresh
        return news

    @cached_property
    def allowed(self) -> Mask:
        """The arcs that nothing certain rules out."""
        tier = np.full(len(self.names), np.nan)
        tier[list(self.tiers)] = list(self.tiers.values())
        allowed = ~(tier[:, None] > tier)
        np.fill_diagonal(allowed, False)
        for arc in [*self.forbidden, *(arc for claim in self.claims for arc in _banned_by(claim))]:
            allowed[arc] = False
        return allowed

    @cached_property
    def linked(self) -> Mask:
        """The pairs that are certainly linked, marked both ways."""
        linked = np.zeros((len(self.names),) * 2, np.bool_)
        for claim in self.claims:
            if claim.existence == 1:
                linked[claim.pair] = linked[claim.pair[::-1]] = True
        return linked

    @cached_property
    def claimed(self) -> Mask:
        """The pairs that some claim is about, marked both ways."""
        claimed = np.zeros_like(self.linked)
        for claim in self.claims:
            claimed[claim.pair] = claimed[claim.pair[::-1]] = True
        return claimed

    @cached_property
    def certain(self) -> Mask:
        """The links that can run only one way: the paper's K_a."""
        return self.linked & ~self.allowed.T

    @cached_property
    def causes_first(self) -> list[tuple[int, int]]:
        """The certain arcs, each after all those that lead to it."""
        parents: dict[int, list[int]] = {}
        for cause, effect in pairs(self.certain):
            parents.setdefault(effect, []).append(cause)
        order = graphlib.TopologicalSorter(parents).static_order()
        return [(cause, effect) for effect in order for cause in parents.get(effect, ())]

    def with_answers(self, answers: Sequence[Answer], fresh: bool = True) -> "Knowledge":
        """This knowledge and some answers. Refused if they clash with it."""
        if not answers:
            return self
        number, claims = {name: at for at, name in enumerate(self.names)}, list(self.claims)
        arcs = [dict(zip(("from", "to"), answer.variables, strict=True)) for answer in answers]
        _check_arcs(arcs, number, "answers")
        for answer, arc in zip(answers, arcs, strict=True):
            a, b, belief = number[arc["from"]], number[arc["to"]], answer.probability
            if answer.answer == "unrelated":
                claims.append(Claim(a, b, 0.5, 1 - belief, "answer", answer.expert, fresh))
            elif answer.answer == "direction":
                # Whoever is unsure of an answer may be wrong that there is a link at all.
                existence = 1 - min(belief, 1 - belief) / 2
                claims.append(replace(_claim(a, b, belief, existence, "answer", answer.expert), fresh=fresh))
        tidied = [replace(a, variables=tuple(arc.values())) for a, arc in zip(answers, arcs, strict=True)]
        return replace(self, claims=tuple(claims), answers=(*self.answers, *tidied)).checked("answers")

    def checked(self, field: str) -> "Knowledge":
        """This knowledge, unless no graph could satisfy it."""
        for a, b in pairs(self.linked & ~self.allowed & ~self.allowed.T)[:1]:
            reasons = " and ".join(dict.fromkeys([self.why_banned(a, b), self.why_banned(b, a)]))
            names = f"{self.names[a]!r} and {self.names[b]!r}"
            raise InputError(
                f"The knowledge contradicts itself: {names} are stated to be linked, but {reasons}.", field
            )
        try:
            self.causes_first  # noqa: B018
        except graphlib.CycleError as error:
            cycle = error.args[1]
            path = " -> ".join(repr(self.names[variable]) for variable in cycle)
            reasons = "; ".join(self.why_banned(effect, cause) for cause, effect in pairwise(cycle))
            raise CertainCycle(f"Certain knowledge forms a cycle: {path} ({reasons}).", field) from None
        return self

    def why_banned(self, cause: int, effect: int) -> str:
        first, second = repr(self.names[cause]), repr(self.names[effect])
        if (cause, effect) in self.forbidden:
            return f"{first} -> {second} is forbidden"
        for claim in self.claims:
            if (cause, effect) in _banned_by(claim):
                fact = f"{second} -> {first}" if claim.existence else "they are unrelated"
                return f"a certain {claim.source} says {fact}"
        return f"{second} is in an earlier tier than {first}"


def load_knowledge(knowledge: Json | None, columns: Collection[str]) -> dict[str, Any]:
    """The knowledge JSON with defaults filled in, if it is well formed and names only these columns."""
    loaded = load(_KNOWLEDGE, {} if knowledge is None else knowledge, "knowledge")
    for part in ("statements", "forbidden", "answers"):
        _check_arcs(loaded[part], columns, f"knowledge.{part}")
    loaded["tiers"] = [[tidy(name) for name in tier] for tier in loaded["tiers"]]
    tier_of: dict[str, int] = {}
    for at, tier in enumerate(loaded["tiers"]):
        for name in tier:
            require_known(name, columns, f"knowledge.tiers.{at}")
            if tier_of.setdefault(name, at) != at:
                raise InputError(f"{name!r} is in two tiers.", f"knowledge.tiers.{at}")
    return loaded


def knowledge_about(names: Sequence[str], loaded: Json) -> Knowledge:
    """What the loaded JSON says about these variables."""
    number = {name: at for at, name in enumerate(names)}

    def about(part: str) -> list[Json]:
        return [arc for arc in loaded[part] if arc["from"] in number and arc["to"] in number]

    # Saying a thing twice does not make it surer.
    claims = dict.fromkeys(
        _claim(number[s["from"]], number[s["to"]], s["probability"], s["existence"], "statement", s["expert"])
        for s in about("statements")
    )
    forbidden = frozenset((number[arc["from"]], number[arc["to"]]) for arc in about("forbidden"))
    tiers = {number[name]: at for at, tier in enumerate(loaded["tiers"]) for name in tier if name in number}
    in_order = sorted(
        claims, key=lambda claim: (claim.pair, claim.cause, claim.probability, claim.expert or "")
    )
    return (
        Knowledge(names, tuple(in_order), forbidden, tiers)
        .checked("knowledge")
        .with_answers([answer_from(answer) for answer in about("answers")], fresh=False)
    )


def _check_arcs(arcs: list[dict[str, Any]], columns: Collection[str], field: str) -> None:
    for at, arc in enumerate(arcs):
        for end in ("from", "to"):
            if arc[end] not in columns:
                arc[end] = tidy(arc[end])
                require_known(arc[end], columns, f"{field}.{at}.{end}")
        if arc["from"] == arc["to"]:
            raise InputError(f"{arc['from']!r} cannot be linked to itself.", f"{field}.{at}")


def _claim(a: int, b: int, probability: float, existence: float, source: str, expert: str | None) -> Claim:
    if probability < 0.5:
        a, b, probability = b, a, round(1 - probability, 12)
    return Claim(a, b, probability, existence, source, expert)


def _banned_by(claim: Claim) -> list[tuple[int, int]]:
    arc = claim.cause, claim.effect
    return [arc, arc[::-1]] if claim.existence == 0 else [arc[::-1]] if claim.probability == 1 else []
