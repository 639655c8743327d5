"""A question for an expert. Its callback URL is all that it takes to answer it."""

from dataclasses import dataclass, field
from typing import Self

from orienteer.client.transport import Transport
from orienteer.json_types import Json


@dataclass(frozen=True)
class Question:
    id: str
    job: str
    variables: tuple[str, str]
    text: str
    reason: str
    descriptions: dict[str, str]
    callback_url: str = field(repr=False)
    """Opens the expert's page in a browser. Whoever holds it can answer."""
    _transport: Transport = field(repr=False, compare=False)

    @classmethod
    def from_json(cls, data: Json, transport: Transport | None = None) -> Self:
        first, second = data["variables"]
        plain = {name: data[name] for name in ("id", "job", "text", "reason", "descriptions", "callback_url")}
        return cls(**plain, variables=(first, second), _transport=(transport or Transport()).without_key())

    def answer(
        self,
        cause: str,
        effect: str,
        probability: float = 1,
        *,
        expert: str | None = None,
        comment: str | None = None,
    ) -> None:
        """`cause` directly affects `effect`."""
        self.send(
            {"from": cause, "to": effect, "probability": probability, "expert": expert, "comment": comment}
        )

    def unrelated(
        self, probability: float = 1, *, expert: str | None = None, comment: str | None = None
    ) -> None:
        """Neither variable directly affects the other."""
        self.send({"answer": "unrelated", "probability": probability, "expert": expert, "comment": comment})

    def unknown(self, *, expert: str | None = None, comment: str | None = None) -> None:
        self.send({"answer": "unknown", "expert": expert, "comment": comment})

    def send(self, answer: Json) -> None:
        """An answer in the form that the API takes."""
        body = {name: value for name, value in answer.items() if value is not None}
        self._transport.call("POST", self.callback_url, json=body)

    def withdraw(self) -> None:
        """Take the answer back, which opens the question again."""
        self._transport.call("DELETE", self.callback_url)
