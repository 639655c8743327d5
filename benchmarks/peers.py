"""The peers, behind one call each. An undirected edge comes back as two opposite arcs."""

import hashlib
import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import andrey
import pandas as pd
import pyagrum

from benchmarks.expert import without_cycles
from benchmarks.harness import CACHE, RSCRIPT, seconds
from benchmarks.networks import Arc


@dataclass(frozen=True)
class Peer:
    package: str
    learner: str
    score: str | None = None
    use: str = "afterwards"
    """What becomes of statements: "required" arcs, a "prior", or orienting the result "afterwards"."""

    def __str__(self) -> str:
        score = (self.score or "").removeprefix("local_score_")
        use = {"required": "required arcs", "prior": "priors"}.get(self.use, "")
        return " ".join(filter(None, [self.package, self.learner, score, use]))

    def arcs(self, frame: pd.DataFrame, statements: list[dict]) -> list[Arc] | None:
        """The learned arcs, or None if R ran out of memory or time. Kept on disk: the peers take minutes."""
        statements = [] if self.use == "afterwards" else statements
        content = pd.util.hash_pandas_object(frame).to_numpy().tobytes()
        key = hashlib.sha256(content + repr((self, list(frame), statements)).encode()).hexdigest()[:24]
        path = CACHE / f"{key}.json"
        if not path.exists():
            CACHE.mkdir(exist_ok=True)
            try:
                path.write_text(json.dumps(self._run(frame, statements, budget=0)[0]))
            except subprocess.SubprocessError:
                path.write_text("null")
        arcs = json.loads(path.read_text())
        return arcs and [tuple(arc) for arc in arcs]

    def seconds(self, frame: pd.DataFrame) -> float:
        """From a table in memory to the graph, warm. R's start and its reading of the file are left out."""
        return self._run(frame, [], budget=0.5)[1]

    def _run(self, frame: pd.DataFrame, statements: list[dict], budget: float) -> tuple[list[Arc], float]:
        frame = frame.loc[:, frame.nunique() > 1]  # the peers refuse constant columns
        statements = [s for s in statements if s["from"] in frame and s["to"] in frame]
        if self.use == "required":
            acyclic = without_cycles([(s["from"], s["to"]) for s in statements])
            statements = [s for s in statements if (s["from"], s["to"]) in acyclic]
        if self.package == "bnlearn":
            return self._bnlearn(frame, statements, budget)
        call = self._andrey(frame, statements) if self.package == "andrey" else self._pyagrum(frame)
        with warnings.catch_warnings(action="ignore"):
            return ([], seconds(call, budget)) if budget else (call(), 0.0)

    def _bnlearn(self, frame: pd.DataFrame, statements: list[dict], budget: float) -> tuple[list[Arc], float]:
        if (
            self.use == "required"
        ):  # its conditional Gaussian networks have no arc from a number to a category
            numeric = set(frame.select_dtypes("number"))
            statements = [s for s in statements if s["from"] not in numeric or s["to"] in numeric]
        with tempfile.TemporaryDirectory() as folder:
            table, request = Path(folder, "table.csv"), Path(folder, "request.json")
            frame.to_csv(table, index=False)
            asked = vars(self) | {"table": str(table), "statements": statements, "budget": budget}
            request.write_text(json.dumps(asked))
            command = [RSCRIPT, Path(__file__).with_name("bnlearn.R"), request]
            capped = os.environ | {"R_MAX_VSIZE": "2Gb"}  # qNML can ask for more memory than there is
            reply = json.loads(subprocess.check_output(command, env=capped, timeout=60))
        return reply["arcs"], reply["seconds"]

    def _andrey(self, frame: pd.DataFrame, statements: list[dict]) -> Callable[[], list[Arc]]:
        options = {"indep_test" if self.learner == "pc" else "score_func": self.score} if self.score else {}
        if statements:
            options["knowledge"] = andrey.Knowledge(required=[(s["from"], s["to"]) for s in statements])

        def call() -> list[Arc]:
            edges = getattr(andrey, self.learner)(frame, **options).structure.oriented_edges()
            return [(a, b) for a, b, _ in edges] + [(b, a) for a, b, kind in edges if kind != "directed"]

        return call

    def _pyagrum(self, frame: pd.DataFrame) -> Callable[[], list[Arc]]:
        def call() -> list[Arc]:
            learner = pyagrum.BNLearner(frame)
            learner.setNumberOfThreads(2)
            getattr(learner, f"use{self.learner}")()
            if self.learner == "PC":
                learner.useG2Test()
            graph = learner.learnDAG() if self.learner == "GreedyHillClimbing" else learner.learnPDAG()
            edges = list(graph.edges()) if hasattr(graph, "edges") else []
            pairs = [*graph.arcs(), *edges, *(edge[::-1] for edge in edges)]
            return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in pairs]

        return call


MIIC = Peer("pyAgrum", "MIIC")
GREEDY = Peer("pyAgrum", "GreedyHillClimbing")
BOSS = Peer("andrey", "boss", "local_score_BDeu")
PC_STABLE = Peer("bnlearn", "pc.stable")
PCS = (PC_STABLE, Peer("pyAgrum", "PC"), Peer("andrey", "pc", "gsq"))

CATEGORICAL_PEERS = (
    Peer("bnlearn", "tabu", "bic"),
    Peer("bnlearn", "tabu", "qnml"),
    Peer("bnlearn", "tabu", "bde", "prior"),
    Peer("bnlearn", "tabu", "qnml", "required"),
    MIIC,
    Peer("andrey", "boss", "local_score_BIC_categorical"),
    BOSS,
    Peer("andrey", "boss", "local_score_BDeu", "required"),
)
_ANY_TABLE = (Peer("bnlearn", "tabu"), Peer("bnlearn", "tabu", None, "required"), PC_STABLE)
CONTINUOUS_PEERS = (
    *_ANY_TABLE,
    Peer("bnlearn", "tabu", "bge", "prior"),
    Peer("andrey", "boss"),
    Peer("andrey", "boss", None, "required"),
    Peer("andrey", "pc"),
    Peer("andrey", "direct_lingam"),
)
MIXED_PEERS = (
    *_ANY_TABLE,
    Peer("andrey", "boss", "local_score_cond_gauss"),
    Peer("andrey", "boss", "local_score_degen_gauss"),
    Peer("andrey", "boss", "local_score_degen_gauss", "required"),
)


def peers_for(frame: pd.DataFrame) -> tuple[Peer, ...]:
    numeric = frame.select_dtypes("number").shape[1]
    return (
        CATEGORICAL_PEERS if not numeric else CONTINUOUS_PEERS if numeric == frame.shape[1] else MIXED_PEERS
    )
