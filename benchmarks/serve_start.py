"""How soon `orienteer serve` is of use, with an empty cache of kernels and with a full one.

Times count from the start of the command. A job is submitted as soon as the API answers.
"""

import tempfile
import time
from pathlib import Path

from benchmarks.harness import markdown_table
from tests.support.samples import chains
from tests.support.service import Service


def run(quick: bool) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache = {} if quick else {"kernel_cache": folder / "kernels"}
        rows = [(label, *_start(folder, **cache)) for label in ("The first start", "A later start")]
    return markdown_table(["", "Seconds until the API answers", "Until a small job has its result"], rows)


def _start(folder: Path, **settings: Path) -> tuple[float, float]:
    table = chains()
    with Service(folder, **settings) as service:
        start = time.perf_counter()
        server = service.start("serve", "--port", service.port)
        service.wait_until("/healthz", server)
        answering = time.perf_counter() - start
        job = service.submit(service.upload(table))
        service.wait_until("/readyz", server)
        assert service.result(job)["edges"]
        return answering, time.perf_counter() - start
