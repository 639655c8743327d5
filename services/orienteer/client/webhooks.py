"""The receiving end of a job's webhooks, which follow the Standard Webhooks specification."""

import base64
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from standardwebhooks import Webhook, WebhookVerificationError

from orienteer.client.question import Question
from orienteer.json_types import Json


@dataclass(frozen=True)
class Event:
    """One webhook message. `data` is the question or the job that it is about."""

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
    """A random secret for a job's webhook, which its receiver then passes to `verify_webhook`.

    Example:
        >>> new_secret()[:6]
        'whsec_'
    """
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def verify_webhook(body: bytes, headers: Mapping[str, str], secret: str | Sequence[str]) -> Event:
    """The event in a webhook's request, once its signature has been checked.

    Args:
        body: The request's bytes, as they arrived.
        headers: The request's headers.
        secret: The secret that the job was given. While you change secrets, give the old and the new.

    Raises:
        WebhookVerificationError: The message is forged, altered or over five minutes old.

    Example:
        >>> event = verify_webhook(request.get_data(), request.headers, secret)  # doctest: +SKIP
    """
    lowered = {name.lower(): value for name, value in headers.items()}
    *others, last = [secret] if isinstance(secret, str) else secret

    def verified_by(one: str) -> Event:
        message = Webhook(one).verify(body, lowered)
        return Event(lowered["webhook-id"], message["type"], message["timestamp"], message["data"])

    for one in others:
        with suppress(WebhookVerificationError):
            return verified_by(one)
    return verified_by(last)
