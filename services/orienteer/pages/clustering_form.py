"""Between the form for a clustering and the body that the API takes."""

from dataclasses import dataclass
from typing import Self

from werkzeug.datastructures import MultiDict

from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.pages.typed_numbers import number
from orienteer.pages.wording import label

_TRUSTS = {"": "As the data bear it out", "0.2": "A little", "0.7": "Moderately", "3": "Strongly"}
_TEXTS = ("name", "guess", "trust", "max_clusters")


@dataclass
class ClusteringForm:
    dataset: Json
    earlier: Json
    columns: list[str]
    name: str
    guess: str
    trust: str
    max_clusters: str

    @classmethod
    def filled(cls, dataset: Json, earlier: Json) -> Self:
        shown = {name: earlier.get(name) for name in _TEXTS}
        texts = [
            f"{v:g}" if isinstance(v, int | float) else v if isinstance(v, str) else ""
            for v in shown.values()
        ]
        return cls(dataset, earlier, earlier.get("columns") or _usable(dataset), *texts)

    @classmethod
    def posted(cls, dataset: Json, earlier: Json, form: "MultiDict[str, str]") -> Self:
        return cls(dataset, earlier, form.getlist("columns"), *(form.get(name, "") for name in _TEXTS))

    @property
    def guesses(self) -> list[str]:
        """The columns that could be a guess: categories, or codes that were read as numbers."""
        return [
            column["name"]
            for column in self.dataset["columns"]
            if column["kind"] == "categorical"
            or (column["kind"] == "numeric" and column["min"] % 1 == column["max"] % 1 == 0)
        ]

    @property
    def has_guess_by_row(self) -> bool:
        """Whether the earlier job had a guess that is no column, which a form cannot show."""
        return self.earlier.get("guess") not in (
            None,
            *(column["name"] for column in self.dataset["columns"]),
        )

    @property
    def trusts(self) -> dict[str, str]:
        return {self.trust: f"As before ({self.trust})"} | _TRUSTS if self.trust not in _TRUSTS else _TRUSTS

    def body(self) -> Json:
        columns = [name for name in self.columns if name != self.guess]
        if not columns:
            raise InputError("Choose at least one column besides the guess.", "columns")
        guess = self.guess or (self.earlier["guess"] if self.has_guess_by_row else None)
        trust = number(self.trust, label("trust")) if guess and self.trust else None
        return {
            "dataset": self.dataset["id"],
            "kind": "clustering",
            "name": self.name or None,
            "columns": columns,
            "guess": guess,
            "trust": trust,
            "psi": self.earlier.get("psi") if guess and trust is None else None,
            "max_clusters": number(self.max_clusters, label("max_clusters")) if self.max_clusters else None,
        }


def _usable(dataset: Json) -> list[str]:
    return [column["name"] for column in dataset["columns"] if column["used"]]
