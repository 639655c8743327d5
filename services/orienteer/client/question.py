"""A question for an expert. Its callback URL is all that it takes to answer it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from orienteer.client.transport import Transport
from orienteer.json_types import Json


@dataclass(frozen=True)
class Question:
    """One question, whose `kind` says which methods answer it.

    Each of them takes `probability`, the belief in the answer from 0 to 1, the `expert`'s name and a
    `comment`. A question keeps one answer for each expert. Each raises ServiceError: with status 409 if that
    expert has given a different answer or the question is closed, and 422 if the answer names other variables
    or contradicts certain knowledge.

    >>> for question in job.questions():  # doctest: +SKIP
    ...     if question.kind == "fixed":
    ...         question.fixed({"age", "sex"} & set(question.variables), 0.95, expert="Admissions")
    ...     else:
    ...         question.unknown(expert="Admissions")
    """

    id: str
    job: str
    variables: tuple[str, ...]
    text: str
    reason: str
    descriptions: dict[str, str]
    callback_url: str = field(repr=False)
    """Opens the expert's page in a browser. Whoever holds it can answer."""
    _transport: Transport = field(repr=False, compare=False)
    kind: str = "pair"
    """`pair`, `fixed` or `order`."""
    lag: int = 0
    """For a pair: the time steps by which the first variable comes before the second."""

    @classmethod
    def from_json(cls, data: Json, transport: Transport | None = None) -> Self:
        plain = {name: data[name] for name in ("id", "job", "text", "reason", "descriptions", "callback_url")}
        return cls(
            **plain,
            variables=tuple(data["variables"]),
            kind=data.get("kind", "pair"),
            lag=data.get("lag", 0),
            _transport=(transport or Transport()).without_key(),
        )

    def answer(
        self,
        cause: str,
        effect: str,
        probability: float = 1,
        *,
        expert: str | None = None,
        comment: str | None = None,
    ) -> None:
        """For a pair: `cause` directly affects `effect`. The class describes the rest, and the errors.

        >>> question.answer("season", "humidity", 0.9, expert="Day shift")  # doctest: +SKIP
        """
        self._say({"from": cause, "to": effect}, probability, expert, comment)

    def unrelated(
        self, probability: float = 1, *, expert: str | None = None, comment: str | None = None
    ) -> None:
        """For a pair: neither directly affects the other. The class describes the parameters and errors.

        >>> question.unrelated(0.75)  # doctest: +SKIP
        """
        self._say({"answer": "unrelated"}, probability, expert, comment)

    def hidden_cause(
        self, probability: float = 1, *, expert: str | None = None, comment: str | None = None
    ) -> None:
        """For a pair: something outside the table drives both. The class describes parameters and errors.

        >>> question.hidden_cause(0.9, comment="Both follow the weather.")  # doctest: +SKIP
        """
        self._say({"answer": "hidden_cause"}, probability, expert, comment)

    def fixed(
        self,
        variables: Iterable[str],
        probability: float = 1,
        *,
        expert: str | None = None,
        comment: str | None = None,
    ) -> None:
        """For `fixed`: nothing else in the table affects these `variables`. The class describes the rest.

        >>> question.fixed(["season", "shift"], 0.95)  # doctest: +SKIP
        """
        self._say({"fixed": _names(variables)}, probability, expert, comment)

    def order(
        self,
        groups: Iterable[str | Iterable[str]],
        probability: float = 1,
        *,
        expert: str | None = None,
        comment: str | None = None,
    ) -> None:
        """For `order`: `groups` come about in turn, and each is a name or several that tie.

        Any variable can be left out. The class describes the rest, and the errors.

        >>> question.order(["season", ["humidity", "shift"], "crust"], 0.8)  # doctest: +SKIP
        """
        self._say({"groups": [_names(group) for group in groups]}, probability, expert, comment)

    def unknown(self, *, expert: str | None = None, comment: str | None = None) -> None:
        """For any kind: the expert does not know. The class describes the parameters and errors.

        >>> question.unknown(expert="Night shift")  # doctest: +SKIP
        """
        self._say({"answer": "unknown"}, None, expert, comment)

    def send(self, answer: Json) -> None:
        """Give an `answer` in the form that the API takes. The class describes the errors.

        >>> question.send({"answer": "unrelated", "probability": 0.9})  # doctest: +SKIP
        """
        self._transport.call("POST", self.callback_url, json=_without_gaps(answer))

    def correct(self, answer: Json) -> str:
        """Like `send`, but in place of any earlier answer from the same expert.

        Returns the id of the job that holds it, which is a revision if the question's own job has ended.

        >>> question.correct({"from": "season", "to": "humidity", "expert": "Day shift"})  # doctest: +SKIP
        """
        return str(self._transport.call("PUT", self.callback_url, json=_without_gaps(answer)).json()["job"])

    def withdraw(self, expert: str | None = None, *, revise: bool = False) -> str:
        """Take back the answer of this `expert`, who need not be named if there is no other.

        Returns the id of the job that goes without it. Raises ServiceError (409) if the answer was given on a
        page, or if the job has ended and `revise` does not allow a revision of it.

        >>> question.withdraw("Day shift")  # doctest: +SKIP
        """
        query = _without_gaps({"expert": expert, "revise": revise or None})
        return str(self._transport.call("DELETE", self.callback_url, params=query).json()["job"])

    def _say(self, said: Json, probability: float | None, expert: str | None, comment: str | None) -> None:
        self.send(said | {"probability": probability, "expert": expert, "comment": comment})


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _without_gaps(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
