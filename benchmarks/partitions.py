"""Partitions and clustering, timed through the library, the command line and HTTP.

scikit-learn's VI is its mutual information and two entropies. R's salso runs with its defaults on all cores,
on 1,000 draws of 1,000 items from overlapping groups; both point estimates are scored by their mean VI to the
draws. The large clustering is a whole `orienteer cluster` process on a CSV file whose columns are far from
normal, and have missing cells.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from benchmarks.harness import RSCRIPT, markdown_table, seconds
from orienteer.partitions import (
    CenteredPrior,
    cluster,
    distance,
    distances,
    hasse_svg,
    point_estimate,
    warm_up,
)
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.sampler.chain import Chain, centered_weights
from orienteer.partitions.sampler.likelihood import make_rows
from tests.support.service import ORIENTEER, embedded

Row = list[object]

MEASURING = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""A small process starts the command, because a child's peak memory begins at its parent's."""


def against_scikit_learn(n: int) -> Row:
    a, b = np.random.default_rng(0).integers(0, 20, (2, n))

    def theirs() -> float:
        return (entropy(np.bincount(a)) + entropy(np.bincount(b)) - 2 * mutual_info_score(a, b)) / np.log(2)

    np.testing.assert_allclose(distance(a, b), theirs())
    return compared(
        f"The `vi` distance between two partitions of {n:,} items",
        "scikit-learn",
        seconds(lambda: distance(a, b)),
        seconds(theirs, 1),
    )


def posterior_like(n: int, groups: int, apart: float) -> np.ndarray:
    """Each draw shakes the groups' centres, and places each item by its odds."""
    random = np.random.default_rng(groups)
    centres = apart * np.eye(groups)
    points = centres[random.integers(0, groups, n)] + random.normal(size=(n, groups))
    draws = []
    for _ in range(n):
        shaken = random.permutation(centres) + random.normal(0, 0.1, centres.shape)
        draws.append((points @ shaken.T - (shaken**2).sum(1) / 2 + random.gumbel(size=(n, groups))).argmax(1))
    return np.array(draws) + 1


def against_salso(n: int, groups: int, apart: float, folder: Path) -> tuple[list[Row], Row]:
    draws = posterior_like(n, groups, apart)
    np.savetxt(folder / "draws.csv", draws, "%d", ",")
    theirs = json.loads(
        subprocess.check_output([RSCRIPT, Path(__file__).with_name("salso.R"), folder / "draws.csv"])
    )
    case = f"{n:,} draws, {groups} groups"
    times = [
        compared(
            f"Distances from one partition to {case}",
            "salso",
            seconds(lambda: distances(draws[0], draws)),
            theirs["many"],
        ),
        compared(
            f"Point estimate of {case}",
            "salso",
            seconds(lambda: point_estimate(draws), 1),
            theirs["estimate"],
        ),
    ]
    losses = [
        f"{distances(labels, draws).mean():.6f}" for labels in (point_estimate(draws), theirs["labels"])
    ]
    return times, [case, *losses]


def compared(task: str, peer: str, ours: float, theirs: float) -> Row:
    return [task, 1000 * ours, peer, 1000 * theirs, theirs / ours]


def sweep_seconds(n: int) -> float:
    random = np.random.default_rng(0)
    truth = random.integers(0, 8, n).astype(np.int32)
    points = random.normal(size=(8, 10))[truth] + random.normal(0, 0.3, (n, 10))
    weights = centered_weights(Baseline(), truth, n / 2, "vi", 8)
    chain = Chain(make_rows(points, [10], np.empty((n, 0), np.uint8)), weights, truth, random)
    return seconds(partial(chain.run, 1, proposals=2), 2 if n > 10_000 else 0.3)


def awkward_table(n: int, guess: bool = False) -> pd.DataFrame:
    random = np.random.default_rng(1)
    truth = random.integers(0, 6, n)
    frame = pd.DataFrame(random.normal(0, 2, (6, 10))[truth] + random.uniform(-2, 2, (n, 10)) ** 3 / 2)
    frame = frame.add_prefix("x").mask(random.random(frame.shape) < 0.02).round(4)
    return (
        frame.assign(hunch=np.where(random.random(n) < 0.2, random.permutation(truth), truth))
        if guess
        else frame
    )


def whole_process(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of one command."""
    command = [sys.executable, "-S", "-c", MEASURING, *ORIENTEER, *map(str, arguments)]
    taken, kilobytes = map(float, subprocess.check_output(command).split())
    return taken, kilobytes / 1024


def three_ways(small: Path, labels: int, folder: Path) -> list[Row]:
    frame, many = pd.read_csv(small), np.random.default_rng(0).integers(0, 20, (2, labels)).tolist()
    files = [folder / "a.json", folder / "b.json"]
    for file, each in zip(files, many, strict=True):
        file.write_text(json.dumps(each))
    with embedded(folder / "service") as service:
        dataset = service.upload(frame)

        def post(path: str, **body: object) -> float:
            return seconds(lambda: service.post(f"/v1/partitions/{path}", json=body).raise_for_status(), 1.5)

        def psi(base: list[int]) -> Row:
            solve = seconds(lambda: CenteredPrior(base).solve_psi(0.5, 0.9))
            return [
                f"Solve psi, {len(base)} items",
                solve,
                None,
                post("prior/psi", base=base, within=0.5, probability=0.9),
            ]

        rows = [
            [
                "Distance, 4 items",
                seconds(lambda: distance("1|234", "12|34")),
                whole_process("distance", "1|234", "12|34")[0],
                post("distance", a="1|234", b="12|34"),
            ],
            [
                f"Distance, lists of {labels:,} labels",
                seconds(lambda: distance(*many)),
                whole_process("distance", *files)[0],
                post("distance", a=many[0], b=many[1]),
            ],
            psi([0, 1, 2, 3] * 3),
            psi([0, 1, 2, 3] * 25),
            [
                "Hasse diagram, 5 items",
                seconds(lambda: hasse_svg("12|34|5")),
                None,
                post("pictures/hasse", base="12|34|5"),
            ],
            [
                f"Cluster {len(frame):,} rows by 10 columns",
                seconds(lambda: cluster(frame)),
                whole_process("cluster", small)[0],
                seconds(lambda: service.result(service.submit(dataset, kind="clustering")), 3),
            ],
        ]
    return [[task, *("" if each is None else 1000 * each for each in times)] for task, *times in rows]


def run(quick: bool) -> str:
    warm_up()
    scale = 10 if quick else 1
    sizes = [1000 // scale, 10_000 // scale, 100_000 // scale**2]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        awkward_table(sizes[-1]).to_csv(folder / "large.csv", index=False)
        awkward_table(sizes[0]).to_csv(folder / "small.csv", index=False)
        taken, megabytes = whole_process("cluster", folder / "large.csv")
        awkward_table(sizes[-1], guess=True).to_csv(folder / "guessed.csv", index=False)
        guided, guided_megabytes = whole_process("cluster", folder / "guessed.csv", "--guess", "hunch")
        salso = [against_salso(1000 // scale, *case, folder) for case in ((4, 3.5), (10, 3.0))]
        peers = [against_scikit_learn(1_000_000 // scale), *(row for times, _ in salso for row in times)]
        ways = three_ways(folder / "small.csv", 100_000 // scale, folder)
    sweeps = [[n, 1000 * (each := sweep_seconds(n)), 1e9 * each / n] for n in sizes]
    return "\n\n".join(
        [
            markdown_table(["task", "Orienteer, ms", "peer", "peer, ms", "times as fast as the peer"], peers),
            "Each point estimate's mean `vi` distance to the draws, in bits. Less is better.",
            markdown_table(["draws", "Orienteer", "salso"], [losses for _, losses in salso]),
            "The time that one chain takes to visit every row once, with 10 numeric columns and 8 clusters.",
            markdown_table(["rows", "milliseconds", "nanoseconds for each row"], sweeps),
            f"`orienteer cluster` on {sizes[-1]:,} rows by 10 columns took {taken:.1f} s and "
            f"{megabytes:,.0f} MB. With a guess, it took {guided:.1f} s and {guided_megabytes:,.0f} MB.",
            markdown_table(["task", "library, ms", "whole command, ms", "HTTP, ms"], ways),
        ]
    )
