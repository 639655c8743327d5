"""A question for an expert. Its callback URL is all that it takes to answer it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from orienteer.client.transport import Transport, without_gaps
from orienteer.json_types import Json


@dataclass(frozen=True)
class Question:
    """One question, whose `kind` says which methods answer it.

    A question keeps one answer for each expert. An answer is refused with status 409 if that expert has given
    a different one or the question is closed, and with 422 if it names other variables or contradicts certain
    knowledge.

    Example:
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
        """For a pair: say that one variable directly affects the other.

        Args:
            cause: One of the question's two variables.
            effect: The other.
            probability: The belief in the answer, from 0 to 1.
            expert: Who is answering.
            comment: A remark for the analyst.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
            >>> question.answer("season", "humidity", 0.9, expert="Day shift")  # doctest: +SKIP
        """
        self._say({"from": cause, "to": effect}, probability, expert, comment)

    def unrelated(
        self, probability: float = 1, *, expert: str | None = None, comment: str | None = None
    ) -> None:
        """For a pair: say that neither directly affects the other.

        Args:
            probability: The belief in the answer, from 0 to 1.
            expert: Who is answering.
            comment: A remark for the analyst.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
            >>> question.unrelated(0.75)  # doctest: +SKIP
        """
        self._say({"answer": "unrelated"}, probability, expert, comment)

    def hidden_cause(
        self, probability: float = 1, *, expert: str | None = None, comment: str | None = None
    ) -> None:
        """For a pair: say that something outside the table drives both.

        Args:
            probability: The belief in the answer, from 0 to 1.
            expert: Who is answering.
            comment: A remark for the analyst.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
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
        """For a `fixed` question: say which variables nothing else in the table affects.

        Args:
            variables: Some of the question's variables, or none of them.
            probability: The belief in the answer, from 0 to 1.
            expert: Who is answering.
            comment: A remark for the analyst.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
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
        """For an `order` question: say in which order the variables come about.

        Args:
            groups: From first to last, each a name or several names that tie. Any can be left out.
            probability: The belief in the answer, from 0 to 1.
            expert: Who is answering.
            comment: A remark for the analyst.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
            >>> question.order(["season", ["humidity", "shift"], "crust"], 0.8)  # doctest: +SKIP
        """
        self._say({"groups": [_names(group) for group in groups]}, probability, expert, comment)

    def unknown(self, *, expert: str | None = None, comment: str | None = None) -> None:
        """For any kind of question: say that the expert does not know.

        Args:
            expert: Who is answering.
            comment: A remark for the analyst.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
            >>> question.unknown(expert="Night shift")  # doctest: +SKIP
        """
        self._say({"answer": "unknown"}, None, expert, comment)

    def send(self, answer: Json) -> None:
        """Give an answer in the form that the API takes.

        Args:
            answer: The body for the question's callback URL.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
            >>> question.send({"answer": "unrelated", "probability": 0.9})  # doctest: +SKIP
        """
        self._transport.call("POST", self.callback_url, json=without_gaps(answer))

    def correct(self, answer: Json) -> str:
        """Give an answer in place of any earlier one from the same expert.

        Args:
            answer: As for `send`.

        Returns:
            The id of the job that holds it, which is a revision if the question's own job has ended.

        Raises:
            ServiceError: The answer was refused, for a reason that the class lists.

        Example:
            >>> question.correct({"answer": "unrelated", "expert": "Day shift"})  # doctest: +SKIP
        """
        return str(self._transport.call("PUT", self.callback_url, json=without_gaps(answer)).json()["job"])

    def withdraw(self, expert: str | None = None, *, revise: bool = False) -> str:
        """Take an answer back.

        Args:
            expert: Whose answer. They need not be named if there is no other.
            revise: Whether to make a revision of the job, if that has ended.

        Returns:
            The id of the job that goes without the answer.

        Raises:
            ServiceError: The answer was given on a page, or the job has ended and `revise` is false.

        Example:
            >>> question.withdraw("Day shift")  # doctest: +SKIP
        """
        query = without_gaps({"expert": expert, "revise": revise or None})
        return str(self._transport.call("DELETE", self.callback_url, params=query).json()["job"])

    def _say(self, said: Json, probability: float | None, expert: str | None, comment: str | None) -> None:
        self.send(said | {"probability": probability, "expert": expert, "comment": comment})


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
