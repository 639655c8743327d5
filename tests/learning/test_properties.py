"""What must hold for both methods on any table: the faults that users report in other tools."""

import io
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numba.core import event

from benchmarks import expert
from benchmarks.generated import mixed
from orienteer.errors import InputError
from orienteer.graphs.distance import arcs_of
from orienteer.learning import (
    LEARNERS,
    PHASES,
    Draft,
    Study,
    conclude,
    learn,
    resample,
    run_phase,
    run_phases,
    warm_up,
)
from orienteer.learning.schemas import ResultSchema
from orienteer.tables import from_frame
from tests.learning.shapes import drawn, links, noisy_or, random_case, said, without_timings

pytestmark = pytest.mark.parametrize("method", ["search", "paper"])


def any_case(seed):
    """Categories, mixed columns, or mixed columns with gaps."""
    frame, truth = mixed(seed, "additive", size=8, rows=400) if seed % 3 else random_case(seed, size=14)
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.1 * (seed % 3 == 2)), truth


@pytest.mark.parametrize("seed", range(45))
def test_certain_knowledge_holds_however_wrong_it_is(method, seed):
    frame, random = any_case(seed)[0], np.random.default_rng(seed)
    order = random.permutation(frame.columns).tolist()
    forwards = [(a, b) for at, a in enumerate(order) for b in order[at + 1 :]]
    arcs = [forwards[at] for at in random.permutation(len(forwards))]
    required, unsure, banned = arcs[:4], arcs[4:8], [arc[:: random.choice([1, -1])] for arc in arcs[8:20]]
    tiers = [order[:2], order[3:5], order[6:]]
    knowledge = {
        "statements": [said(arc) for arc in required]
        + [said(arc, random.uniform(0.05, 0.95)) for arc in unsure],
        "forbidden": [{"from": a, "to": b} for a, b in banned],
        "tiers": tiers,
    }
    result = learn(frame, knowledge, method=method)
    causal = [edge for edge in result.edges if not edge["hidden_cause"]]
    possible, tier = (
        set(arcs_of(causal)),
        {name: at for at, names in enumerate(tiers) for name in names},
    )
    assert all(arc in possible and arc[::-1] not in possible for arc in required)
    assert links(result) >= set(map(frozenset, unsure))
    assert not possible & set(banned)
    assert all(tier[a] <= tier[b] for a, b in possible if a in tier and b in tier)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(map(tuple, result.dag)))
    assert set(map(tuple, result.dag)) <= possible
    assert len(result.dag) == len(causal)
    assert len(result.edges) == len(links(result))
    assert ResultSchema().validate(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == {}


def test_a_required_arc_wipes_out_no_other_edge(method):
    result = learn(noisy_or("ab bc cd", lone="z"), {"statements": [said("za")]}, method=method, alpha=0.001)
    assert links(result) == set(map(frozenset, ["za", "ab", "bc", "cd"]))


@pytest.mark.parametrize("seed", range(9))
def test_the_result_depends_on_neither_column_order_nor_threads(method, seed, monkeypatch):
    frame, truth = any_case(seed)
    statements, results = expert.statements(truth, seed), []
    for threads in (1, 2, 5):
        monkeypatch.setenv("ORIENTEER_THREADS", str(threads))
        shuffled = frame.sample(frac=1, axis=1, random_state=threads)
        statements = statements[::-1]
        results.append(
            without_timings(learn(shuffled, {"statements": statements}, method=method, resamples=2))
        )
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("seed", range(6))
def test_phases_and_resamples_run_in_separate_workers_give_the_same_result(method, seed):
    frame, truth = any_case(seed)
    knowledge, options = {"statements": expert.statements(truth, seed)}, {"method": method, "resamples": 3}

    def afresh():
        return Study(from_frame(frame), knowledge, options)

    draft = None
    for _ in PHASES:
        np.savez(stored := io.BytesIO(), **run_phase(afresh(), draft).to_arrays())
        draft = Draft.from_arrays(dict(np.load(io.BytesIO(stored.getvalue()))), LEARNERS[method])
    parts = [resample(afresh(), draft, part) for part in (range(1), range(1, 3))]
    draft = replace(draft, resamples=np.concatenate(parts))
    assert without_timings(conclude(afresh(), draft, []).result) == without_timings(
        learn(frame, knowledge, **options)
    )


@pytest.mark.parametrize("seed", range(5))
def test_constants_identifiers_and_copies_are_named_and_harm_nothing(method, seed):
    frame = random_case(seed)[0]
    copied = frame.columns[0]
    messy = frame.assign(same=1, row=[f"R{at}" for at in range(len(frame))], z_copy=frame[copied])
    result, clean = learn(messy, method=method), learn(frame, method=method)
    assert all(
        any(repr(name) in warning for warning in result.warnings) for name in ("same", "row", "z_copy")
    )
    assert {link for link in links(result) if "z_copy" in link} == {frozenset((copied, "z_copy"))}
    assert len(links(result) ^ links(clean)) <= (1 if method == "paper" else 3)
    assert result.variables == sorted([*frame, "z_copy"])


@pytest.mark.parametrize("seed", range(5))
def test_cells_missing_together_invent_no_edge_and_lose_none(method, seed):
    frame, random = (
        noisy_or("ab bc", lone="yz", rows=3000, seed=seed).astype(float),
        np.random.default_rng(seed),
    )
    frame.loc[random.random(len(frame)) < 0.3, ["y", "z"]] = np.nan
    for at, name in enumerate("abc"):
        frame.loc[at::3, name] = frame.loc[at::3, name].where(random.random(1000) < 0.5)
    assert links(learn(frame, method=method, alpha=0.001)) == {frozenset("ab"), frozenset("bc")}


def test_a_statement_about_a_constant_column_still_holds(method):
    assert "k>a" in drawn(learn(noisy_or("ab").assign(k=1), {"statements": [said("ka")]}, method=method))


def test_a_variable_with_forty_required_parents_overflows_nothing(method):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (300, 41))).add_prefix("x")
    statements = [said((name, "x0")) for name in frame.columns[1:]]
    result = learn(frame, {"statements": statements}, method=method)
    assert sum(edge["to"] == "x0" and edge["directed"] for edge in result.edges) == 40
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("rows", [2, 3, 5, 20])
def test_a_few_rows_keep_what_is_stated_and_show_only_a_plain_link(method, rows):
    frame = pd.DataFrame(np.random.default_rng(rows).normal(size=(rows, 4)), columns=list("abcd"))
    frame["d"] = frame["c"] + 0.3 * frame["d"]
    options = {"method": method, "kinds": dict.fromkeys("abcd", "numeric"), "resamples": 2, "alpha": 0.01}
    result = learn(frame, {"statements": [said("ab", 0.9)]}, **options)
    assert ResultSchema().validate(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == {}
    assert result.variables == list("abcd")
    assert "a>b" in drawn(result)
    assert links(result) <= {frozenset("ab"), frozenset("cd")}
    assert rows < 20 or frozenset("cd") in links(result)
    assert "under 30 rows" in result.check["text"]


def test_an_exact_sum_has_its_terms_as_causes_at_full_strength(method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=list("ab"))
    result = learn(frame.assign(total=frame.a + frame.b), method=method)
    json.dumps(result.to_dict(), allow_nan=False)
    assert drawn(result) == {"a>total", "b>total"}
    assert [(edge["sign"], edge["strength"]) for edge in result.edges] == [
        (1, pytest.approx(1, abs=0.02))
    ] * 2


def test_one_usable_column_is_refused_with_the_reason(method):
    with pytest.raises(InputError, match=r"two usable columns.*'k' has only one value"):
        learn(noisy_or("", lone="a").assign(k=1), method=method)


def test_binning_is_reported(method):
    steps = np.random.default_rng(0).normal(size=(600, 2))
    result = learn(pd.DataFrame(steps.cumsum(1), columns=list("ab")), method=method, numeric="binned")
    assert drawn(result) == {"a-b"}
    assert len(result.binned["a"]) == 2
    assert "binned by quantile" in result.warnings[0]


def test_long_work_stops_when_the_caller_cancels(method):
    random = np.random.default_rng(0)
    shared = random.normal(size=(5000, 8)) @ random.normal(size=(8, 150))  # no one factor can stand for it
    dense = pd.DataFrame(shared + 2 * random.normal(size=shared.shape)).add_prefix("x")
    calls = []

    def progress(done):
        calls.append(done)
        if len(calls) == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn(dense, method=method, progress=progress)
    assert calls == sorted(calls)


def test_no_kernel_compiles_after_warming_up(method):
    warm_up()
    with event.install_recorder("numba:compiler_lock") as compiling:
        for seed in range(3):
            frame, truth = any_case(seed)
            study = Study(
                from_frame(frame),
                {"statements": expert.statements(truth, seed)},
                {"method": method, "resamples": 1},
            )
            conclude(study, run_phases(study), [said(truth[0], 0.9)], ask=2)
    assert not compiling.buffer


@pytest.mark.parametrize("seed", range(40))
def test_any_mixture_of_odd_columns_gives_a_sound_result(method, seed):
    random = np.random.default_rng(seed)
    rows = random.choice([8, 40, 65, 513, 1500])
    hidden = random.normal(size=rows)
    makers = [
        lambda: hidden + random.normal(size=rows),
        lambda: np.exp(8 * hidden + random.normal(size=rows)),
        lambda: np.where(hidden > 1, random.exponential(size=rows), 0) * 1e-30,
        lambda: np.round(5 * hidden + random.normal(size=rows)),
        lambda: pd.Categorical(random.integers(0, random.integers(2, 254), rows)),
        lambda: pd.Categorical(np.round(random.integers(1, 30) * hidden + random.normal(size=rows))),
        lambda: pd.Categorical(hidden + random.normal(size=rows) > 0),
    ]
    frame = pd.DataFrame({f"c{at}": makers[random.integers(7)]() for at in range(random.integers(3, 9))})
    frame = frame.assign(a=makers[6](), b=hidden).mask(
        lambda cells: random.random(cells.shape) < 0.2 * (seed % 2)
    )
    statements = [
        said((name, random.choice(["a", "b"])), 0.9) for name in frame.columns[: seed % 6] if name[0] == "c"
    ]
    result = learn(frame, {"statements": statements}, method=method, resamples=seed % 3)
    assert ResultSchema().validate(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == {}
    assert links(result) >= {frozenset((each["from"], each["to"])) for each in statements}
    assert nx.is_directed_acyclic_graph(nx.DiGraph(map(tuple, result.dag)))
    assert all(0 <= edge["strength"] <= 1 for edge in result.edges)
    assert all(name in result.variables or repr(name) in " ".join(result.warnings) for name in frame)
