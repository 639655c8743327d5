"""What people stated, in their own terms: by name, and whether or not the table has a use for it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from orienteer.errors import InputError
from orienteer.learning.answers import Answer, answer_from
from orienteer.learning.schemas import KnowledgeSchema
from orienteer.tables.names import require_known, tidy
from orienteer.validation import load

Source = Literal["statement", "ban", "tiers", "fixed", "order", "answer", "definition"]
Said = Literal["direction", "unrelated", "hidden_cause", "ban", "fixed", "order", "unknown"]

_KNOWLEDGE = KnowledgeSchema()


@dataclass(frozen=True)
class Stated:
    """One statement, ban, order, set of fixed variables or answer."""

    source: Source
    said: Said
    variables: tuple[str, ...]
    """For a direction or a ban, the cause and then the effect."""
    probability: float = 1.0
    expert: str | None = None
    existence: float = 1.0
    """A statement's belief in a link."""
    groups: tuple[tuple[str, ...], ...] = ()
    """An order's variables, earliest first."""
    lag: int | None = 0
    """None for a ban at every lag."""
    fresh: bool = False
    """Whether it is an answer that came after the phases were run."""

    @classmethod
    def of(cls, answer: Answer, fresh: bool) -> "Stated":
        named = {"fixed": answer.fixed, "order": _flat(answer.groups)}.get(answer.answer, answer.variables)
        said = cls("answer", answer.answer, named, answer.probability, answer.expert, groups=answer.groups)
        return replace(said, lag=answer.lag, fresh=fresh)


def read_knowledge(
    knowledge: Mapping[str, Any] | None, columns: Collection[str]
) -> tuple[list[Stated], list[Answer]]:
    """What the JSON states, and its answers. Raises InputError if it is malformed or names another column."""
    loaded = load(_KNOWLEDGE, {} if knowledge is None else knowledge, "knowledge")

    def ends(item: Mapping[str, Any], field: str) -> tuple[str, ...]:
        return _pair((item["from"], item["to"]), item["lag"], columns, f"knowledge.{field}")

    stated = [
        Stated(
            "statement",
            "hidden_cause" if item["hidden_cause"] else "direction",
            ends(item, f"statements.{at}"),
            item["probability"],
            item["expert"],
            item["existence"],
            lag=item["lag"],
        )
        for at, item in enumerate(loaded["statements"])
    ]
    for at, item in enumerate(loaded["forbidden"]):
        pair = ends(item, f"forbidden.{at}")
        stated.append(Stated("ban", "ban", pair, item["probability"], item["expert"], lag=item["lag"]))
    if any(loaded["tiers"]):
        groups = _groups(loaded["tiers"], columns, "knowledge.tiers", "tiers")
        stated.append(Stated("tiers", "order", _flat(groups), groups=groups))
    for at, item in enumerate(loaded["orders"]):
        groups = _groups(item["groups"], columns, f"knowledge.orders.{at}.groups")
        stated.append(
            Stated("order", "order", _flat(groups), item["probability"], item["expert"], groups=groups)
        )
    for at, item in enumerate(loaded["fixed"]):
        for name in [item] if isinstance(item, str) else item["variables"]:
            sure = () if isinstance(item, str) else (item["probability"], item["expert"])
            stated.append(Stated("fixed", "fixed", (_known(name, columns, f"knowledge.fixed.{at}"),), *sure))
    answers = [
        checked_answer(answer_from(item), columns, f"knowledge.answers.{at}")
        for at, item in enumerate(loaded["answers"])
    ]
    # In one order, so that the result does not depend on the order in which things were said.
    return sorted(set(stated), key=_reading_order), answers


def checked_answer(answer: Answer, columns: Collection[str], field: str) -> Answer:
    """The answer with its names tidied. Raises InputError if it names another column."""
    if answer.kind == "pair":
        return replace(answer, variables=_pair(answer.variables, answer.lag, columns, field))
    return replace(
        answer,
        fixed=tuple(dict.fromkeys(_known(name, columns, f"{field}.fixed") for name in answer.fixed)),
        groups=_groups(answer.groups, columns, f"{field}.groups"),
        variables=tuple(_known(name, columns, f"{field}.variables") for name in answer.variables),
    )


def _reading_order(stated: Stated) -> tuple[int, list[str], str]:
    sources = ("statement", "ban", "tiers", "order", "fixed")
    return sources.index(stated.source), sorted(stated.variables), repr(stated)


def _known(name: str, columns: Collection[str], field: str) -> str:
    if name not in columns:
        name = tidy(name)
        require_known(name, columns, field)
    return name


def _pair(names: tuple[str, ...], lag: int | None, columns: Collection[str], field: str) -> tuple[str, str]:
    first, second = _known(names[0], columns, f"{field}.from"), _known(names[1], columns, f"{field}.to")
    if first == second and not lag:
        raise InputError(f"{first!r} cannot be linked to itself.", field)
    return first, second


def _groups(
    groups: Collection[Collection[str]], columns: Collection[str], field: str, what: str = "groups"
) -> tuple[tuple[str, ...], ...]:
    checked, group_of = [], dict[str, int]()
    for at, group in enumerate(groups):
        checked.append(tuple(dict.fromkeys(_known(name, columns, f"{field}.{at}") for name in group)))
        for name in checked[-1]:
            if group_of.setdefault(name, at) != at:
                raise InputError(f"{name!r} is in two {what}.", f"{field}.{at}")
    return tuple(filter(None, checked))


def _flat(groups: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    return tuple(name for group in groups for name in group)
