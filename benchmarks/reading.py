"""Taking a table in, beside the library that parses its format."""

import gzip
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet

from benchmarks.harness import markdown_table, seconds
from orienteer.tables import from_frame, prepare, read_table
from tests.support.service import embedded

IN_FRESH_PROCESS = """
import sys, time, pathlib, pyarrow.csv
from orienteer.tables import describe, read_table
path, start = pathlib.Path(sys.argv[1]), time.perf_counter()
{}
peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(time.perf_counter() - start, int(peak) * 1024 / 1e9)
"""


def run(quick: bool) -> str:
    with tempfile.TemporaryDirectory() as name, embedded(Path(name) / "service") as service:
        folder = Path(name)
        formats = _formats(folder, service, (500,) if quick else (5_000, 200_000))
        return f"{formats}\n\n{_largest(folder, service, 10_000 if quick else 1_000_000)}"


def _table(rows: int, columns: int, kinds: int = 3) -> pa.Table:
    random = np.random.default_rng(0)
    makers = [
        lambda: random.normal(size=rows).round(6),
        lambda: random.integers(4, size=rows),
        lambda: pa.array(["low", "normal", "high"]).take(random.integers(3, size=rows)),
    ]
    return pa.table({f"column{index}": makers[index % kinds]() for index in range(columns)})


def _upload(service, path: Path) -> None:
    with path.open("rb") as file:
        service.post("/v1/datasets", data=file).raise_for_status()


def _formats(folder: Path, service, sizes: tuple[int, ...]) -> str:
    lines = []
    for rows in sizes:
        table = _table(rows, 21)
        frame = table.to_pandas()
        pyarrow.csv.write_csv(table, folder / "t.csv")
        (folder / "t.csv.gz").write_bytes(gzip.compress((folder / "t.csv").read_bytes(), 1))
        pyarrow.parquet.write_table(table, folder / "t.parquet")
        frame.to_json(folder / "t.jsonl", orient="records", lines=True)
        peers = {
            "csv": ("pyarrow", pyarrow.csv.read_csv),
            "csv.gz": ("pyarrow", pyarrow.csv.read_csv),
            "parquet": ("pyarrow", pyarrow.parquet.read_table),
            "jsonl": ("pyarrow", pyarrow.json.read_json),
        }
        if rows <= 5_000:
            frame.to_excel(folder / "t.xlsx", index=False)
            peers["xlsx"] = ("pandas, calamine", partial(pd.read_excel, engine="calamine"))
        for suffix, (peer, read) in peers.items():
            path = folder / f"t.{suffix}"
            calls = (partial(read_table, path), partial(_upload, service, path), partial(read, path))
            lines.append([suffix, rows, *(1000 * seconds(call, 0.3) for call in calls), peer])
        ours = seconds(lambda frame=frame: prepare(from_frame(frame)), 0.3)
        floor = seconds(lambda frame=frame: [cells.factorize() for _, cells in frame.items()], 0.3)
        lines.append(["DataFrame", rows, 1000 * ours, "", 1000 * floor, "pandas, factorize"])
    header = ["Format", "Rows", "Read by the library (ms)", "Uploaded over HTTP (ms)"]
    return markdown_table([*header, "Parsed by the peer (ms)", "Peer"], lines)


def _largest(folder: Path, service, rows: int) -> str:
    lines, path = [], folder / "large.csv"
    for label, kinds in (("mixed", 3), ("all decimals", 1)):
        tenth = _table(rows // 10, 100, kinds)
        with pyarrow.csv.CSVWriter(path, tenth.schema) as writer:
            for _ in range(10):
                writer.write(tenth)
        peer, _ = _in_fresh_process("pyarrow.csv.read_csv(path)", path)
        ours, gigabytes = _in_fresh_process("describe(read_table(path))", path)
        with ThreadPoolExecutor(1) as pool:
            start, waits = time.perf_counter(), []
            upload = pool.submit(_upload, service, path)
            while not upload.done():
                waits.append(seconds(partial(service.get, "/healthz"), budget=1e-9))
                time.sleep(0.05)
            upload.result()
        over_http = time.perf_counter() - start
        megabytes = path.stat().st_size // 10**6
        lines.append([label, megabytes, peer, ours, gigabytes, over_http, 1000 * max(waits)])
    header = [f"CSV file of {rows:,} rows by 100 columns", "Size (MB)", "Parsed by pyarrow (s)"]
    header += ["Read and described by the library (s)", "The library's peak memory (GB)"]
    header += ["Uploaded, read and stored (s)", "Slowest health check meanwhile (ms)"]
    return markdown_table(header, lines)


def _in_fresh_process(statement: str, path: Path) -> list[float]:
    command = [sys.executable, "-c", IN_FRESH_PROCESS.format(statement), path]
    return [float(figure) for figure in subprocess.check_output(command).split()]
