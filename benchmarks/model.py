"""Fitting, querying, exporting and drawing a learned graph, beside the libraries underneath.

Each of Orienteer's calls starts from the result and the table, so a query includes fitting. The peers do
the same from a DataFrame: pyAgrum's BNLearner fits the DAG, and then LazyPropagation answers, on a
mutilated network for an intervention. The floor for a picture is Graphviz's default drawing of the bare
DAG. The command line's time is that of a whole `orienteer learn --out` process, which also reads and
learns; on the large table it would measure only the learner.
"""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd
import pyagrum as gum
import pygraphviz

from benchmarks.harness import markdown_table, seconds
from benchmarks.networks import sample
from orienteer import networks
from orienteer.tables import from_frame
from tests.support.service import embedded

CASES = (("alarm", 5_000), ("andes", 50_000))


def run(quick: bool) -> str:
    lines = []
    with tempfile.TemporaryDirectory() as name, embedded(Path(name) / "service") as service:
        for network, rows in (("child", 500),) if quick else CASES:
            frame = sample(network, rows, seed=1)
            size = f"{network}, {rows:,} rows of {frame.shape[1]} columns"
            lines += [[size, *line] for line in _measure(frame, service, Path(name), 0.01 if quick else 0.3)]
    header = ["table", "task", "library, ms", "HTTP, ms", "command line, ms", "peer, ms", "peer"]
    return markdown_table(header, lines)


def _measure(frame: pd.DataFrame, service, folder: Path, budget: float) -> list[list[object]]:
    job = service.submit(service.upload(frame))
    service.wait(job)
    result, table = service.result(job), from_frame(frame)
    frame.to_csv(folder / "table.csv", index=False)
    dag = nx.DiGraph(result["dag"])
    # The longest chain of causes gives a query that reaches across the graph.
    _, cause, *_, effect = nx.dag_longest_path(dag)
    given = {cause: str(frame[cause].iloc[0])}
    fit = partial(networks.fit, result, table)

    def peer_fit() -> gum.BayesNet:
        learner = gum.BNLearner(frame)
        learner.useBDeuPrior()
        structure = gum.DAG()
        structure.addNodes(frame.shape[1])
        for arc in dag.edges:
            structure.addArc(*map(learner.idFromName, arc))
        return learner.learnParameters(structure)

    def peer_intervene() -> object:
        network, evidence = gum.mutilateBN(peer_fit(), intervention={cause: [given[cause]]})
        return gum.getPosterior(network, target=effect, evs=evidence)

    def get(path: str) -> None:
        service.get(f"/v1/jobs/{job}/{path}").raise_for_status()

    def ask(**body: object) -> None:
        service.post(f"/v1/jobs/{job}/query", json={"target": effect, **body}).raise_for_status()

    def exporting(format: str) -> list[object]:
        out = folder / f"graph{networks.FORMATS[format].suffix}"
        command = [sys.executable, "-m", "orienteer.cli", "learn", folder / "table.csv", "--out", out]
        return [
            partial(networks.export, result, format, table),
            partial(get, f"export/{format}"),
            partial(subprocess.run, command, check=True, capture_output=True)
            if len(frame) <= 5_000
            else None,
        ]

    def bare_picture(format: str) -> bytes:
        graph = pygraphviz.AGraph(directed=True)
        graph.add_edges_from(dag.edges)
        return graph.draw(format=format, prog="dot")

    tasks = {
        "Fit the network": [lambda: fit().network, partial(get, "model"), None, peer_fit, "pyAgrum"],
        "Query with evidence": [
            lambda: networks.query(fit(), effect, given),
            partial(ask, evidence=given),
            None,
            lambda: gum.getPosterior(peer_fit(), target=effect, evs=given),
            "pyAgrum",
        ],
        "Intervention": [
            lambda: networks.intervene(fit(), effect, given),
            partial(ask, do=given),
            None,
            peer_intervene,
            "pyAgrum, one DAG",
        ],
        "Export as BIF": [*exporting("bif"), lambda: peer_fit().saveBIF(str(folder / "peer.bif")), "pyAgrum"],
        "Export as GraphML": [
            *exporting("graphml"),
            lambda: nx.write_graphml(dag, io.BytesIO()),
            "networkx, bare DAG",
        ],
        "Export as SVG": [*exporting("svg"), partial(bare_picture, "svg"), "Graphviz, bare DAG"],
        "Export as PNG": [*exporting("png"), partial(bare_picture, "png"), "Graphviz, bare DAG, 96 dpi"],
    }
    return [
        [task, *(1000 * _warm_seconds(call, budget) if call else "" for call in calls), peer]
        for task, (*calls, peer) in tasks.items()
    ]


def _warm_seconds(call, budget: float) -> float:
    call()
    return seconds(call, budget)
