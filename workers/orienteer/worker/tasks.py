"""The Celery tasks: one for each phase of each kind of job, and one that sends webhooks."""

from celery import Celery, Task

from orienteer.jobs.kinds import KINDS
from orienteer.jobs.queueing import broker
from orienteer.runtime import logs
from orienteer.worker import phases, shutdown, webhooks


def register(app: Celery, worker: str) -> None:
    """Add the tasks to `app`. They hold their steps in the name of `worker`."""

    def run_step(task: Task, job_id: str, step_id: str, part: int) -> str:
        queue = task.request.delivery_info["routing_key"]
        with logs.about(job_id=job_id, phase=task.phase, task_id=task.request.id), shutdown.postponed():
            return phases.run(job_id, step_id, queue, worker)

    for phase in {phase for kind in KINDS.values() for phase in kind.PHASES}:
        options = {"name": broker.task_name(phase), "phase": phase, "throws": (phases.StepFailed,)}
        app.task(run_step, bind=True, shared=False, lazy=False, **options)

    @app.task(name=broker.SEND_WEBHOOKS, shared=False, lazy=False)
    def send_webhooks() -> None:
        shutdown.attempt(webhooks.send_due)
