"""From the analyst's forms to the bodies that the API takes. The API's schemas check the values."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

from werkzeug.datastructures import FileStorage, MultiDict

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.runtime.offload import offload
from orienteer.tables import read_knowledge

SETTINGS = ("name", "method", "alpha", "seed", "resamples")
UNSHOWN_SETTINGS = ("test", "max_depth", "threshold", "numeric", "bins")
BLANK_ROWS = 3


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
class Variable:
    name: str
    used: bool
    kind: str
    """Empty, or the kind that overrides how the column was read."""
    tier: str
    description: str


@dataclass
class LearningForm:
    dataset: Json
    statements: list[Statement]
    variables: list[Variable]
    settings: dict[str, Any]

    @classmethod
    def filled(cls, dataset: Json, earlier: Json, knowledge: Json) -> Self:
        """A new form, which starts from an earlier job's request and knowledge if there was one."""
        statements = [
            Statement(
                stated["from"],
                "affects",
                stated["to"],
                _in_percent(stated["probability"]),
                _in_percent(stated["existence"]),
                stated.get("expert") or "",
            )
            for stated in knowledge.get("statements", [])
        ]
        statements += [Statement(ban["from"], "never", ban["to"]) for ban in knowledge.get("forbidden", [])]
        tiers = {name: str(n) for n, tier in enumerate(knowledge.get("tiers", []), 1) for name in tier}
        chosen = set(earlier.get("columns") or ())
        kinds, descriptions = earlier.get("kinds") or {}, earlier.get("descriptions") or {}
        variables = [
            Variable(
                name, not chosen or name in chosen, *(d.get(name, "") for d in (kinds, tiers, descriptions))
            )
            for name in _names(dataset)
        ]
        settings = {name: earlier.get(name) for name in SETTINGS}
        settings["questions"] = (earlier.get("questions") or {"max": 0})["max"] if earlier else 10
        return cls(dataset, statements, variables, settings)

    @classmethod
    def posted(cls, dataset: Json, form: "MultiDict[str, str]") -> Self:
        rows = zip(*(form.getlist(field) for field in vars(Statement())), strict=False)
        statements = [statement for row in rows if (statement := Statement(*row)).cause or statement.effect]
        used = set(form.getlist("used"))
        details = zip(_names(dataset), *map(form.getlist, ("kind", "tier", "description")), strict=False)
        variables = [Variable(name, name in used, *rest) for name, *rest in details]
        return cls(
            dataset, statements, variables, {name: form.get(name) for name in (*SETTINGS, "questions")}
        )

    @property
    def rows(self) -> list[Statement]:
        return self.statements + [Statement()] * BLANK_ROWS

    def body(self, file: FileStorage | None, earlier: Json, answers: list[Json]) -> Json:
        used = [variable for variable in self.variables if variable.used]
        if len(used) < 2:
            raise InputError("Choose at least two columns to learn from.", "columns")
        body = {name: earlier[name] for name in UNSHOWN_SETTINGS if earlier.get(name) is not None}
        for name, text in self.settings.items():
            if text:
                body[name] = text if name in ("name", "method") else _number(text, name.capitalize())
        if most := body.pop("questions", 0):
            body["questions"] = (earlier.get("questions") or {}) | {"max": most}
        knowledge = self._knowledge() | {"answers": answers}
        if file:
            knowledge = _merged(
                knowledge, offload(read_knowledge, file.read(), file.filename, _names(self.dataset))
            )
        return body | {
            "dataset": self.dataset["id"],
            "knowledge": knowledge,
            "columns": [variable.name for variable in used],
            "kinds": {variable.name: variable.kind for variable in used if variable.kind},
            "descriptions": {
                variable.name: variable.description for variable in used if variable.description
            },
        }

    def _knowledge(self) -> Json:
        statements, forbidden, tiers = [], [], defaultdict(list)
        for number, row in enumerate(self.statements, 1):
            if not (row.cause and row.effect):
                raise InputError(f"Statement {number} needs both a cause and an effect.", "knowledge")
            arc: Json = {"from": row.cause, "to": row.effect}
            if row.verb == "never":
                forbidden.append(arc)
                continue
            arc["probability"] = _number(row.direction, f"Statement {number}") / 100
            arc["existence"] = _number(row.existence, f"Statement {number}") / 100
            statements.append(arc | {"expert": row.expert.strip() or None})
        for variable in self.variables:
            if variable.used and variable.tier:
                tiers[_number(variable.tier, f"The order of {variable.name}")].append(variable.name)
        return {"statements": statements, "forbidden": forbidden, "tiers": [tiers[n] for n in sorted(tiers)]}


def clustering_body(dataset: Json, form: "MultiDict[str, str]") -> Json:
    guess = form.get("guess")
    columns = [name for name in form.getlist("columns") if name != guess]
    if not columns:
        raise InputError("Choose at least one column besides the guess.", "columns")
    body = {"dataset": dataset["id"], "kind": "clustering", "columns": columns}
    if guess:
        body |= {"guess": guess, "trust": _number(form["trust"], "Trust")}
    if most := form.get("max_clusters"):
        body["max_clusters"] = _number(most, "The most clusters")
    return body


def _names(dataset: Json) -> list[str]:
    return [column["name"] for column in dataset["columns"]]


def _in_percent(share: float) -> str:
    return f"{100 * share:.10g}"


def _number(text: str, place: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise InputError(f"{place} needs a number, not {text!r}.") from None


def _merged(typed: Json, from_file: Json) -> Json:
    if typed["tiers"] and from_file.get("tiers"):
        raise InputError("Both the file and the form give an order in time. Keep one of them.", "knowledge")
    return typed | {
        key: typed.get(key, []) + value if isinstance(value, list) else value
        for key, value in from_file.items()
    }
