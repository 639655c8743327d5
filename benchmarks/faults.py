"""The fault run: 1,000 jobs with questions on each set-up, while its parts get SIGKILL and SIGSTOP.

It checks correctness, not time, and stops with an error if an accepted job or answer is lost or applied
twice, a webhook never arrives, or a graph differs from that of an undisturbed run. The receiver refuses a
fifth of the webhooks and leaves one in twenty hanging. See tests/support/faults.py.
"""

import tempfile
from pathlib import Path

from benchmarks.harness import markdown_table
from tests.support.faults import SETTINGS, embedded_faults, fault_run, production_faults
from tests.support.servers import Servers, production
from tests.support.service import embedded

LABELS = {
    "jobs": "Jobs submitted and finished",
    "answers": "Answers accepted",
    "webhooks": "Webhook messages delivered",
    "kills": "Times that a part was killed",
    "freezes": "Times that a worker was frozen",
    "steps run again": "Steps that had to be run again",
    "requests repeated": "Requests that the caller had to repeat",
    "webhooks refused": "Webhook attempts that the receiver refused",
    "webhooks left hanging": "Webhook attempts that the receiver left hanging",
}


def run(quick: bool) -> str:
    size = {"jobs": 12, "rounds": 1} if quick else {"jobs": 1000, "rounds": 10}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with embedded(folder / "embedded", **SETTINGS) as service:
            first = fault_run(service, embedded_faults(service), **size)
        with Servers(folder) as servers, production(servers, folder / "production", **SETTINGS) as service:
            second = fault_run(service, production_faults(service, servers), **size)
    rows = [(label, first[what], second[what]) for what, label in LABELS.items()]
    table = markdown_table(["What happened in the run", "Embedded", "Redis, PostgreSQL and S3"], rows)
    return (
        f"{table}\n\nNothing was lost or applied twice, every webhook arrived, and every graph was the same."
    )
