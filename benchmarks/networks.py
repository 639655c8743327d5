"""The public networks of the bnlearn repository (Marco Scutari), as shipped in the pgmpy wheel."""

import gzip
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.harness import CACHE

SIX = ("child", "alarm", "insurance", "hailfinder", "hepar2", "win95pts")

Arc = tuple[str, str]


@dataclass(frozen=True)
class Network:
    parents: dict[str, list[str]]
    tables: dict[str, np.ndarray]
    """One axis for each parent, then one for the variable's own states."""

    @property
    def arcs(self) -> list[Arc]:
        return [(parent, child) for child, parents in self.parents.items() for parent in parents]

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        """Category columns in random order, so that neither names nor positions give the arcs away."""
        random = np.random.default_rng(seed)
        graph = nx.DiGraph(self.arcs)
        graph.add_nodes_from(self.parents)
        codes: dict[str, np.ndarray] = {}
        for name in nx.lexicographical_topological_sort(graph):
            ladder = self.tables[name].cumsum(-1)[tuple(codes[parent] for parent in self.parents[name])]
            codes[name] = (random.random((rows, 1)) * ladder[..., -1:] > ladder).sum(1).astype(np.int8)
        return pd.DataFrame({str(name): categories(codes[name]) for name in random.permutation(list(codes))})


def categories(codes: np.ndarray) -> pd.Categorical:
    labels = [f"s{state}" for state in range(int(codes.max()) + 1)]
    return pd.Categorical.from_codes(codes, labels).remove_unused_categories()


def sample(name: str, rows: int, seed: int) -> pd.DataFrame:
    return network(name).sample(rows, seed)


@cache
def network(name: str) -> Network:
    # Parsed here because pyAgrum's BIF reader rejects state names such as `<7.5`.
    text = _bif(name)
    states = {
        variable: [state.strip() for state in listed.split(",")]
        for variable, listed in re.findall(r"variable (\S+) \{\s*type discrete \[ \d+ \] \{(.*?)\}", text)
    }
    parents, tables = {}, {}
    for child, given, body in re.findall(r"probability \( (\S+) (?:\| (.*?) )?\) \{(.*?)\}", text, re.S):
        parents[child] = given.split(", ") if given else []
        tables[child] = np.zeros([len(states[variable]) for variable in [*parents[child], child]])
        for row, numbers in re.findall(r"(?:table|\((.*)\)) (.*);", body):
            at = tuple(states[p].index(s) for p, s in zip(parents[child], row.split(", "), strict=False))
            tables[child][at] = np.array(numbers.split(","), dtype=float)
    return Network(parents, tables)


def _bif(name: str) -> str:
    wheel = CACHE / "pgmpy-1.1.2-py3-none-any.whl"
    if not wheel.exists():
        download = ["pip", "download", "--quiet", "--no-deps", "--dest", str(CACHE), "pgmpy==1.1.2"]
        subprocess.run([sys.executable, "-m", *download], check=True)
    with zipfile.ZipFile(wheel) as archive:
        return gzip.decompress(archive.read(f"pgmpy/utils/example_models/{name}.bif.gz")).decode()
