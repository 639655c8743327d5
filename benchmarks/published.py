"""Errors on 30 networks from applied papers, as collected in bnRep (Manuele Leonelli, MIT licence)."""

import gzip
import json
from functools import cache

import numpy as np

from benchmarks.harness import data_folder, markdown_table
from benchmarks.networks import Network
from benchmarks.scoring import Trial, own_errors, peer_errors, trials_of

ROWS, SAMPLES = 2000, 2


@cache
def NETWORKS() -> dict[str, Network]:
    listed = json.loads(gzip.decompress((data_folder() / "published-networks.json.gz").read_bytes()))
    return {
        name: Network(
            {variable: facts["parents"] for variable, facts in variables.items()},
            {variable: np.array(facts["table"], float) for variable, facts in variables.items()},
        )
        for name, variables in listed.items()
    }


def kept_aside() -> list[str]:
    """Every fourth network, on which nothing was tuned."""
    return list(NETWORKS())[3::4]


def trials_on(network: Network, quick: bool) -> list[Trial]:
    return trials_of(lambda seed: (network.sample(ROWS, seed), network.arcs), quick)[:SAMPLES]


def run(quick: bool) -> str:
    trials = {name: trials_on(NETWORKS()[name], quick) for name in list(NETWORKS())[: 4 if quick else None]}
    own = {name: own_errors(cases) for name, cases in trials.items()}
    peers = {name: peer_errors(cases) for name, cases in trials.items()}
    rows, aside = [], set(kept_aside()) & set(trials)
    for title, names in (("never tuned on", aside), ("tuned on, with other samples", set(trials) - aside)):
        everywhere = set.intersection(*(set(peers[name]) for name in names))
        single, who = min((sum(peers[name][peer] for name in names), str(peer)) for peer in everywhere)
        total, each = sum(own[name] for name in names), sum(min(peers[name].values()) for name in names)
        rows.append((f"{title} ({len(names)})", total, single, who, total / single, each, total / each))
    header = [
        "networks",
        "errors of `search`",
        "errors of the best single peer",
        "that peer",
        "`search` as a share of it",
    ]
    header += ["errors of each network's best peer", "`search` as a share of those"]
    return markdown_table(header, rows)
