"""Learns a network from every table in a folder, and reports which links changed since the last run.

    0 3 * * *  python examples/scheduled_batch.py /data/exports /data/networks

The service's address and key come from ORIENTEER_URL and ORIENTEER_API_KEY. What experts know about
NAME.csv, if anything, lies beside it in NAME.knowledge.json. One bad table does not stop the others.
"""

import json
import sys
from pathlib import Path

from orienteer.client import Client, Job, ServiceError


def submit(client: Client, table: Path) -> Job:
    knowledge = table.with_suffix(".knowledge.json")
    return client.submit(
        table, json.loads(knowledge.read_bytes()) if knowledge.exists() else None, name=table.name
    )


def collect(job: Job, saved: Path) -> None:
    before = links_in(saved)
    result = job.wait(timeout=3600).result()
    result.save(saved)
    result.save(saved.with_suffix(".svg"))
    after = links_in(saved)
    print(f"{saved.stem}: {len(after)} links, {len(after - before)} new, {len(before - after)} gone")


def links_in(saved: Path) -> set[tuple[str, str, bool]]:
    edges = json.loads(saved.read_bytes())["edges"] if saved.exists() else []
    return {(edge["from"], edge["to"], edge["directed"]) for edge in edges}


def main(tables: Path, networks: Path) -> int:
    networks.mkdir(parents=True, exist_ok=True)
    jobs, failures = {}, {}
    with Client() as client:
        # Submit everything first, so that the workers run the jobs side by side.
        for table in sorted(tables.glob("*.csv")):
            try:
                jobs[table] = submit(client, table)
            except (ServiceError, ValueError) as error:
                failures[table] = str(error)
        for table, job in jobs.items():
            try:
                collect(job, networks / f"{table.stem}.json")
            except (ServiceError, TimeoutError) as error:
                failures[table] = str(error)
    for table, reason in failures.items():
        print(f"{table.name}: {reason}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
