"""Between the part of the form that says what is known, and the knowledge that the API takes.

What has no field of its own (answers, a file's content, a second order) is carried in a checkbox's value.
So it outlives a form error, and can be dropped.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from werkzeug.datastructures import FileStorage, MultiDict

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.learning.schemas import KnowledgeSchema
from orienteer.pages.typed_numbers import in_percent, number, share
from orienteer.runtime.offload import offload
from orienteer.tables import read_knowledge
from orienteer.validation import load

VERBS = {
    "affects": "directly affects",
    "never": "is not a direct cause of",
    "hidden": "shares a hidden cause with",
}
BLANK_ROWS = 2
MOST_LISTED = 200
"""More items than this are kept or dropped together."""


@dataclass
class Statement:
    """One row of the form, as typed. Beliefs are in per cent."""

    cause: str = ""
    verb: str = "affects"
    effect: str = ""
    direction: str = "90"
    existence: str = "100"
    expert: str = ""


@dataclass
class Belief:
    """In the order, or in the fixed columns."""

    sure: str = "100"
    expert: str = ""

    @classmethod
    def of(cls, claim: Json) -> Self:
        return cls(in_percent(claim.get("probability", 1)), claim.get("expert") or "")

    def stated(self, place: str) -> Json:
        """Nothing if it is certain and nameless."""
        belief = {"probability": share(self.sure, place), "expert": self.expert.strip() or None}
        return {} if belief == {"probability": 1, "expert": None} else belief


@dataclass
class Carried:
    part: str
    """A key of the knowledge."""
    items: list[Any]
    source: str

    @property
    def value(self) -> str:
        return json.dumps(vars(self))


@dataclass
class KnowledgeForm:
    names: list[str]
    statements: list[Statement] = field(default_factory=list)
    tiers: dict[str, str] = field(default_factory=dict)
    fixed: list[str] = field(default_factory=list)
    order_belief: Belief = field(default_factory=Belief)
    fixed_belief: Belief = field(default_factory=Belief)
    carried: list[Carried] = field(default_factory=list)
    blank_rows: int = BLANK_ROWS

    @classmethod
    def filled(cls, names: list[str], knowledge: Json) -> Self:
        form, rest = cls(names), {part: list(items or ()) for part, items in knowledge.items()}
        for part in ("statements", "forbidden"):
            items = rest.get(part, [])
            if len(items) <= MOST_LISTED:
                form.statements += [_row(part, item) for item in items if _fits_a_row(item, names)]
                rest[part] = [item for item in items if not _fits_a_row(item, names)]
        order = (
            {"groups": rest["tiers"]} if rest.get("tiers") else (rest.get("orders") or [{"groups": []}])[0]
        )
        if order["groups"] and all(name in names for group in order["groups"] for name in group):
            form.tiers = {name: str(n) for n, group in enumerate(order["groups"], 1) for name in group}
            form.order_belief = Belief.of(order)
            rest |= {"tiers": []} if rest.get("tiers") else {"orders": rest["orders"][1:]}
        fixed = rest.get("fixed", [])
        if plain := [item for item in fixed if item in names]:
            form.fixed, rest["fixed"] = plain, [item for item in fixed if item not in plain]
        elif fixed and isinstance(fixed[0], dict) and set(fixed[0]["variables"]) <= set(names):
            form.fixed, form.fixed_belief, rest["fixed"] = (
                fixed[0]["variables"],
                Belief.of(fixed[0]),
                fixed[1:],
            )
        form.carried = list(_carried(rest, "the earlier job"))
        return form

    @classmethod
    def posted(cls, names: list[str], columns: list[str], form: "MultiDict[str, str]") -> Self:
        rows = [Statement(*row) for row in zip(*map(form.getlist, vars(Statement())), strict=False)]
        statements = [row for row in rows if row.cause or row.effect]
        return cls(
            names,
            statements,
            {name: tier for name, tier in zip(columns, form.getlist("tier"), strict=False) if tier},
            form.getlist("fixed"),
            Belief(form.get("order_sure", "100"), form.get("order_expert", "")),
            Belief(form.get("fixed_sure", "100"), form.get("fixed_expert", "")),
            [_read_carried(value) for value in form.getlist("carried")],
            max(1, len(rows) - len(statements) + BLANK_ROWS * ("more" in form)),
        )

    @property
    def rows(self) -> list[Statement]:
        return self.statements + [Statement()] * self.blank_rows

    def add_file(self, file: FileStorage | None) -> None:
        if file:
            read = offload(read_knowledge, file.read(), file.filename, self.names)
            load(KnowledgeSchema(), read)
            self.carried += _carried(read, file.filename or "the file")

    def knowledge(self, used: Collection[str]) -> Json:
        knowledge: Json = defaultdict(list)
        for place, row in enumerate(self.statements, 1):
            part, claim = _claim(row, f"Statement {place}", self.names)
            knowledge[part].append(claim)
        tiers = defaultdict(list)
        for name, tier in self.tiers.items():
            if name in used:
                tiers[number(tier, f"The order of {name}")].append(name)
        if groups := [tiers[place] for place in sorted(tiers)]:
            belief = self.order_belief.stated("How sure you are of the order")
            knowledge |= {"orders": [{"groups": groups, **belief}]} if belief else {"tiers": groups}
        if fixed := [name for name in self.fixed if name in used]:
            belief = self.fixed_belief.stated("How sure you are that nothing affects them")
            knowledge["fixed"] = [{"variables": fixed, **belief}] if belief else fixed
        for each in self.carried:
            if each.part == "tiers" and knowledge.get("tiers"):
                knowledge["orders"].append({"groups": each.items, "probability": 1})
            else:
                knowledge[each.part] += each.items
        return dict(knowledge)


def _fits_a_row(claim: Json, names: Collection[str]) -> bool:
    return not claim.get("lag") and claim["from"] in names and claim["to"] in names


def _row(part: str, claim: Json) -> Statement:
    verb = "never" if part == "forbidden" else "hidden" if claim.get("hidden_cause") else "affects"
    direction, existence = (in_percent(claim.get(belief, 1)) for belief in ("probability", "existence"))
    return Statement(claim["from"], verb, claim["to"], direction, existence, claim.get("expert") or "")


def _claim(row: Statement, place: str, names: Collection[str]) -> tuple[str, Json]:
    if not (row.cause and row.effect):
        raise InputError(f"{place} needs both a cause and an effect.")
    if row.cause == row.effect:
        raise InputError(f"{place} has {row.cause} on both sides.")
    for name in (row.cause, row.effect):
        if name not in names:
            raise InputError(f"{place} is about {name!r}, and the table has no such column.")
    claim: Json = {"from": row.cause, "to": row.effect, "probability": share(row.direction, place)}
    claim["expert"] = row.expert.strip() or None
    if row.verb == "never":
        return "forbidden", claim
    return "statements", claim | {
        "existence": share(row.existence, place),
        "hidden_cause": row.verb == "hidden",
    }


def _carried(knowledge: Json, source: str) -> Iterator[Carried]:
    for part, items in knowledge.items():
        if part == "tiers" or len(items or ()) > MOST_LISTED:
            yield from [Carried(part, items, source)] * bool(items)
        else:
            yield from (Carried(part, [item], source) for item in items or ())


def _read_carried(value: str) -> Carried:
    try:
        carried = Carried(**json.loads(value))
        load(KnowledgeSchema(), {carried.part: carried.items})
    except (ValueError, TypeError, RecursionError):
        raise InputError("The form was damaged on its way. Go back, reload it and try again.") from None
    return carried
