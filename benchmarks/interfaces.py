"""One job through the library, the command line and HTTP, and the time to the next question."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.generated import continuous, mixed
from benchmarks.harness import markdown_table, seconds
from benchmarks.networks import sample
from orienteer.learning import Study, conclude, learn, run_phases, warm_up
from orienteer.tables import from_frame
from tests.support.service import ORIENTEER, Service, embedded

TABLES = {
    "categorical": lambda rows: sample("water", rows, 101),
    "continuous": lambda rows: continuous(101, "linear", rows=rows)[0],
    "mixed": lambda rows: mixed(101, "additive", rows=rows)[0],
}
JOBS = ({"method": "search"}, {"method": "paper"}, {"resamples": 10})


def run(quick: bool) -> str:
    warm_up()
    rows = []
    with tempfile.TemporaryDirectory() as folder, embedded(Path(folder)) as service:
        for kind, table in TABLES.items():
            for size in (1000,) if quick else (1000, 50_000):
                rows += [(f"{kind}, {size:,}", *row) for row in _time_jobs(table(size), service, quick)]
    floors = {
        "`orienteer --help`": [*ORIENTEER, "--help"],
        "Python importing pandas and numba": [ORIENTEER[0], "-c", "import pandas, numba"],
    }
    rows += [(name, "", "", _run_seconds(command), "") for name, command in floors.items()]
    return markdown_table(["table, rows", "job", "library", "command line", "HTTP"], rows)


def _time_jobs(frame: pd.DataFrame, service: Service, quick: bool) -> list[tuple]:
    path, rows = service.folder / "table.csv", []
    frame.to_csv(path, index=False)
    dataset = service.upload(path.read_bytes())
    for options in JOBS[: 1 if quick else None]:
        [(name, value)] = options.items()
        library = seconds(lambda options=options: learn(frame, **options).to_dict())
        command = _run_seconds([*ORIENTEER, "learn", path, "--json", f"--{name}={value}"])
        served = seconds(lambda options=options: service.result(service.submit(dataset, **options)))
        rows.append((f"{name} {value}", library, command, served))
    study = Study(from_frame(frame), None, {})
    draft, answer = run_phases(study), {"from": study.names[0], "to": study.names[1], "probability": 0.9}
    return [*rows, ("next question", seconds(lambda: conclude(study, draft, [answer], ask=1)), "", "")]


def _run_seconds(command: list) -> float:
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), budget=1.5)
