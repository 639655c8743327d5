"""Between the form for learning a network and the body that the API takes. Its schemas check the values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from marshmallow import fields
from marshmallow.validate import OneOf
from werkzeug.datastructures import MultiDict

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.learning.questions import KINDS
from orienteer.options import OptionsSchema
from orienteer.pages.knowledge_form import VERBS, KnowledgeForm
from orienteer.pages.typed_numbers import number
from orienteer.pages.wording import label

ROLES = ("time", "unit", "count")
"""The options that name a column which says what a row is."""
_SWITCHES = {"(none)": False, "(row order)": True}
USUAL_QUESTIONS = 10


@dataclass(frozen=True)
class Setting:
    """A field of the form, made from an option's declaration."""

    name: str
    label: str
    help: str
    default: Any
    choices: list[str]
    whole: bool


SETTINGS = [
    Setting(
        name,
        label(name),
        field.metadata.get("description", ""),
        field.load_default,
        [choice for check in field.validators if isinstance(check, OneOf) for choice in check.choices],
        isinstance(field, fields.Integer),
    )
    for name, field in OptionsSchema().fields.items()
    if isinstance(field, fields.Number) or any(isinstance(check, OneOf) for check in field.validators)
]
_TEXTS = ("name", "outcome", "questions", "experts", *ROLES, *(setting.name for setting in SETTINGS))


@dataclass
class Variable:
    name: str
    used: bool
    kind: str
    """Empty, or the kind that overrides how the column was read."""
    description: str


@dataclass
class LearningForm:
    dataset: Json
    knowledge: KnowledgeForm
    variables: list[Variable]
    texts: dict[str, str]

    settings, verbs = SETTINGS, VERBS

    @classmethod
    def filled(cls, dataset: Json, earlier: Json, query: Mapping[str, str]) -> Self:
        """A new form. It starts from the earlier job's request, and from the roles chosen on the way here."""
        chosen = set(earlier.get("columns") or ())
        kinds, descriptions = earlier.get("kinds") or {}, earlier.get("descriptions") or {}
        variables = [
            Variable(
                name := column["name"],
                not chosen or name in chosen or column.get("merged_into") in chosen,
                kinds.get(name, ""),
                descriptions.get(name, ""),
            )
            for column in dataset["columns"]
        ]
        asking = earlier.get("questions") or {"max": 0 if earlier else USUAL_QUESTIONS}
        values = earlier | {"questions": asking["max"], "experts": asking.get("experts")}
        values |= {role: query[role] for role in ROLES if role in query}
        texts = {name: _text(values.get(name)) for name in _TEXTS}
        return cls(
            dataset,
            KnowledgeForm.filled(_subjects(dataset), earlier.get("knowledge") or {}),
            variables,
            texts,
        )

    @classmethod
    def posted(cls, dataset: Json, form: "MultiDict[str, str]") -> Self:
        columns, used = [column["name"] for column in dataset["columns"]], set(form.getlist("used"))
        details = zip(columns, form.getlist("kind"), form.getlist("description"), strict=False)
        variables = [Variable(name, name in used, kind, text) for name, kind, text in details]
        knowledge = KnowledgeForm.posted(_subjects(dataset), columns, form)
        return cls(dataset, knowledge, variables, {name: form.get(name, "") for name in _TEXTS})

    def body(self, earlier: Json) -> Json:
        """A field that was left blank is None."""
        used = [variable for variable in self.variables if variable.used]
        if len(used) < 2:
            raise InputError("Choose at least two columns to learn from.", "columns")
        names = [variable.name for variable in used]
        body: Json = {name: self.texts[name] or None for name in ("name", "outcome", *ROLES)}
        body |= {role: _SWITCHES.get(body[role], body[role]) for role in ROLES}
        for setting in SETTINGS:
            body[setting.name] = (
                self.texts[setting.name] or None if setting.choices else self._number(setting.name)
            )
        asking = {
            "max": self._number("questions"),
            "experts": self._number("experts") or 1,
            "kinds": list(KINDS),
        }
        return body | {
            "dataset": self.dataset["id"],
            "knowledge": self.knowledge.knowledge(set(names)),
            "questions": (earlier.get("questions") or {}) | asking if asking["max"] else None,
            # With no list, a later run on new data takes that table's new columns too.
            "columns": names if len(used) < len(self.variables) else None,
            "kinds": {variable.name: variable.kind for variable in used if variable.kind},
            "descriptions": {
                variable.name: variable.description for variable in used if variable.description
            },
        }

    def _number(self, name: str) -> float | None:
        return number(self.texts[name], label(name)) if self.texts[name] else None


def _subjects(dataset: Json) -> list[str]:
    """What a statement can be about: each column, and each variable made of one-hot columns."""
    merged = [column["merged_into"] for column in dataset["columns"] if "merged_into" in column]
    return list(dict.fromkeys([*(column["name"] for column in dataset["columns"]), *merged]))


def _text(value: Any) -> str:
    switch = next((text for text, meaning in _SWITCHES.items() if value is meaning), None)
    return switch or ("" if value is None else str(value))
