"""Each feature of learning through the library, the command line and HTTP."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.expert import statements
from benchmarks.generated import continuous, mixed
from benchmarks.harness import markdown_table, seconds
from benchmarks.networks import sample
from orienteer.learning import Asking, Study, conclude, learn, run_phases, warm_up
from orienteer.learning.questions import KINDS
from orienteer.tables import from_frame
from tests.support.service import ORIENTEER, Service, embedded

TABLES = {
    "categories": lambda rows: sample("water", rows, 101),
    "numbers": lambda rows: continuous(101, "linear", rows=rows)[0],
    "both": lambda rows: mixed(101, "additive", rows=rows)[0],
}
ROWS, MANY_ROWS = 1000, 50_000


class Task(NamedTuple):
    feature: str
    frame: pd.DataFrame
    options: dict
    knowledge: dict | None = None


def tasks() -> Iterator[Task]:
    for kind, table in TABLES.items():
        for rows in (ROWS, MANY_ROWS):
            frame = table(rows)
            yield from (
                Task(f"`{method}` on {kind}", frame, {"method": method}) for method in ("search", "paper")
            )
    (frame, truth), random = mixed(101, "additive", rows=ROWS), np.random.default_rng(0)
    roots = sorted(set(frame) - {effect for _, effect in truth})
    yield Task(
        "statements and fixed columns", frame, {}, {"statements": statements(truth, 0), "fixed": roots[:3]}
    )
    yield Task("ten resamples", frame, {"resamples": 10})
    yield Task("a tenth of the cells missing", frame.mask(random.random(frame.shape) < 0.1), {})
    items = pd.DataFrame(random.normal(size=(ROWS, 1)) + random.normal(size=(ROWS, 30))).add_prefix("q")
    yield Task("one hidden factor", items, {})
    numbers = continuous(101, "linear", size=10, rows=ROWS)[0]
    yield Task("a time series", numbers.ewm(alpha=0.4).mean().assign(day=range(ROWS)), {"time": "day"})
    units = np.arange(ROWS) // 10
    yield Task(
        "units", (numbers + random.normal(size=(ROWS, 10))[units]).assign(shop=units), {"unit": "shop"}
    )
    yield Task("a wide table", continuous(101, "linear", size=200, rows=ROWS)[0], {})


def run(quick: bool) -> str:
    warm_up()
    with tempfile.TemporaryDirectory() as folder, embedded(Path(folder)) as service:
        chosen = [task for task in tasks() if len(task.frame) == ROWS][::5] if quick else tasks()
        rows = [(task.feature, *task.frame.shape, *_seconds_of(task, service)) for task in chosen]
    study = Study(from_frame(frame := TABLES["both"](ROWS)), None, {})
    draft, answer = run_phases(study), {"from": study.names[0], "to": study.names[1], "probability": 0.9}
    answering = seconds(lambda: conclude(study, draft, [answer], Asking(1, KINDS)))
    rows.append(("from an answer to the next question", *frame.shape, answering, "", ""))
    floors = {
        "`orienteer --help`": [*ORIENTEER, "--help"],
        "Python importing pandas and numba": [ORIENTEER[0], "-c", "import pandas, numba"],
    }
    rows += [(name, "", "", "", _process_seconds(command), "") for name, command in floors.items()]
    header = ["task", "rows", "columns", "library, seconds", "command line, seconds", "HTTP, seconds"]
    return markdown_table(header, rows)


def _seconds_of(task: Task, service: Service) -> tuple[float, float, float]:
    table, knowledge = service.folder / "table.csv", service.folder / "knowledge.json"
    task.frame.to_csv(table, index=False, float_format="%.7g")
    flags, body = [f"--{name}={value}" for name, value in task.options.items()], dict(task.options)
    if task.knowledge:
        knowledge.write_text(json.dumps(task.knowledge))
        flags.append(f"--knowledge={knowledge}")
        body["knowledge"] = task.knowledge
    dataset = service.upload(table.read_bytes())
    return (
        seconds(lambda: learn(task.frame, task.knowledge, **task.options).to_dict(), budget=0.3),
        _process_seconds([*ORIENTEER, "learn", table, "--json", *flags]),
        seconds(lambda: service.result(service.submit(dataset, **body)), budget=0.3),
    )


def _process_seconds(command: list) -> float:
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), budget=1.3)
