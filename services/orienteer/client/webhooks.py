"""The receiving end of a job's webhooks, which follow the Standard Webhooks specification."""

import base64
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from standardwebhooks import Webhook

from orienteer.client.question import Question
from orienteer.json_types import Json


@dataclass(frozen=True)
class Event:
    id: str
    """The same on every delivery of one message, which may arrive more than once."""
    type: str
    timestamp: str
    data: Json = field(repr=False)

    @property
    def question(self) -> Question | None:
        """The question of a `question.created` event, ready to be answered."""
        return Question.from_json(self.data) if self.type == "question.created" else None


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def verify_webhook(body: bytes, headers: Mapping[str, str], secret: str) -> Event:
    """The event, or WebhookVerificationError if the message is forged, altered or over five minutes old.

    `body` must be the request's bytes as they arrived.
    """
    lowered = {name.lower(): value for name, value in headers.items()}
    message = Webhook(secret).verify(body, lowered)
    return Event(lowered["webhook-id"], message["type"], message["timestamp"], message["data"])
