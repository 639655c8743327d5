"""Stories that every set-up must be able to tell."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from tests.support.samples import true_answer
from tests.support.service import Caller, checked
from tests.support.waiting import eventually


def answer_by_webhook(service, dataset, receiver, answer=true_answer, **body):
    """Run a job to its end, with a simulated expert who has no key and hears only by webhook."""
    expert = Caller(service.url, None)

    def respond(message):
        if message["type"] == "question.created":
            checked(expert.post(message["data"]["callback_url"], json=answer(message["data"])))
        return 204

    receiver.respond = respond
    job = service.submit(dataset, **{"questions": {"max": 10}, "webhook": receiver.webhook} | body)
    receiver.wait_for("job.succeeded", job)
    return job


def race_two_answers(service, dataset, times=8):
    for job in service.submit_batch([{"dataset": dataset, "questions": {"max": 1}}] * times):
        [question] = service.pending(job)
        first, second = question["variables"]
        answers = [{"from": first, "to": second}, {"from": second, "to": first}]
        with ThreadPoolExecutor(2) as pool:
            rivals = [pool.submit(service.post, question["callback_url"], json=answer) for answer in answers]
        statuses = [rival.result().status_code for rival in rivals]
        assert sorted(statuses) == [200, 409]
        [event] = service.events(job, "question.answered")
        winner = answers[statuses.index(200)]
        assert event["answer"].items() >= winner.items()
        assert any(edge.items() >= winner.items() for edge in service.result(job)["edges"])


@contextmanager
def slow_callers(service, job):
    """Hold 300 long polls for a job, which are yielded, and 100 uploads that have stalled."""
    with ExitStack() as held:
        polls = [held.enter_context(service.begin_request(f"GET /v1/jobs/{job}?wait=60")) for _ in range(300)]
        for _ in range(100):
            held.enter_context(service.begin_request("POST /v1/datasets", "Content-Length: 9000"))
        eventually(lambda: service.post("/v1/datasets", data=b"").status_code == 429)
        yield polls
