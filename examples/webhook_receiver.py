"""Receives a job's webhooks, and hands each question's link to an expert.

    WEBHOOK_SECRET=whsec_... python examples/webhook_receiver.py 9000

Submit jobs with `webhook={"url": "http://HOST:9000/", "secret": ...}`; `orienteer.client.new_secret` makes
a secret. The service reaches a private address only if ORIENTEER_WEBHOOK_ALLOW lists it.
"""

import os
import sys

from flask import Flask, request

from orienteer.client import Question, WebhookVerificationError, verify_webhook

SECRET = os.environ["WEBHOOK_SECRET"]

app = Flask(__name__)
handled: set[str] = set()
"""A message can arrive twice. In production, keep these ids in your database."""


def tell_expert(question: Question) -> None:
    """Put your mail or chat call here. The link opens a page that needs no account."""
    print(question.text, question.callback_url, flush=True)


@app.post("/")
def receive() -> tuple[str, int]:
    try:
        event = verify_webhook(request.get_data(), dict(request.headers), SECRET)
    except WebhookVerificationError:
        return "", 401
    if event.id not in handled:
        if question := event.question:
            tell_expert(question)
        else:
            print(event.type, event.data["id"], flush=True)
        handled.add(event.id)
    return "", 204


if __name__ == "__main__":
    app.run(port=int(sys.argv[1]))
