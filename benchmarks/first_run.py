"""`orienteer learn` with an empty cache of kernels, and then again."""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.generated import continuous, mixed
from benchmarks.harness import markdown_table, seconds
from benchmarks.networks import sample
from tests.support.service import ORIENTEER

TABLES = {
    "categories": lambda: sample("alarm", 2000, 101),
    "numbers": lambda: continuous(101, "non-linear")[0],
    "both": lambda: mixed(101, "additive")[0],
}


def run(quick: bool) -> str:
    rows = []
    for name, table in list(TABLES.items())[: 1 if quick else None]:
        with tempfile.TemporaryDirectory() as folder:
            table().to_csv(Path(folder, "table.csv"), index=False)
            environment = os.environ | ({} if quick else {"ORIENTEER_KERNEL_CACHE": f"{folder}/kernels"})
            command = [*ORIENTEER, "learn", Path(folder, "table.csv")]

            def learn(command: list = command, environment: dict = environment) -> None:
                subprocess.run(command, env=environment, check=True, capture_output=True)

            rows.append((name, seconds(learn, budget=1e-3), seconds(learn, budget=4)))
    return markdown_table(["the table's columns", "first run, seconds", "later runs, seconds"], rows)
