"""A typed client for a running service. It loads neither the learner nor the server."""

from standardwebhooks import WebhookVerificationError

from orienteer.client.dataset import Dataset
from orienteer.client.job import Job, JobFailed
from orienteer.client.question import Question
from orienteer.client.result import Result
from orienteer.client.service import Client
from orienteer.client.transport import ServiceError
from orienteer.client.webhooks import Event, new_secret, verify_webhook

__all__ = [
    "Client",
    "Dataset",
    "Event",
    "Job",
    "JobFailed",
    "Question",
    "Result",
    "ServiceError",
    "WebhookVerificationError",
    "new_secret",
    "verify_webhook",
]
