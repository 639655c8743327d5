from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.networks import export, fit, intervene, query
from orienteer.tables import from_frame
from tests.networks.shapes import graph, parse


def confounded():
    """Rows in exactly the proportions of a network in which the ill get the drug more often."""
    rows = []
    for ill, drug, well in product((0, 1), repeat=3):
        p_drug, p_well = (0.2, 0.8)[ill], ((0.8, 0.9), (0.3, 0.5))[ill][drug]
        share = (0.6, 0.4)[ill] * (1 - p_drug, p_drug)[drug] * (1 - p_well, p_well)[well]
        rows += [(ill, drug, well)] * round(share * 100_000)
    return from_frame(pd.DataFrame(rows, columns=["ill", "drug", "well"]))


TRIAL = confounded()
SET = 0.6 * 0.9 + 0.4 * 0.5
SEEN = (0.6 * 0.2 * 0.9 + 0.4 * 0.8 * 0.5) / (0.6 * 0.2 + 0.4 * 0.8)


def exactly(value):
    return pytest.approx(value, abs=2e-5)  # the prior is one row in 100,000


def test_setting_differs_from_seeing_where_there_is_a_confounder():
    model = fit(parse("ill -> drug, ill -> well, drug -> well"), TRIAL)
    assert intervene(model, "well", {"drug": 1})["probabilities"]["1"] == exactly(SET)
    assert query(model, "well", {"drug": 1})["probabilities"]["1"] == exactly(SEEN)
    assert intervene(model, "well", {"drug": 1}, {"ill": 1})["probabilities"]["1"] == exactly(0.5)
    assert intervene(model, "ill", {"drug": 1})["probabilities"]["1"] == exactly(0.4)


def test_an_undirected_edge_that_matters_gives_a_range_and_the_edge_to_ask_about():
    model = fit(parse("ill -- drug, ill -> well, drug -> well"), TRIAL)
    answer = intervene(model, "well", {"drug": 1})
    assert (answer["settled"], answer["probabilities"], answer["ask"]) == (False, None, ["drug", "ill"])
    assert answer["ranges"]["1"] == exactly([SEEN, SET])
    by_arc = {tuple(way["arcs"][0]): way["probabilities"]["1"] for way in answer["scenarios"]}
    assert by_arc == exactly({("ill", "drug"): SET, ("drug", "ill"): SEEN})
    assert query(model, "well", {"drug": 1})["probabilities"]["1"] == exactly(SEEN)


def noisy_copies(names, rows=400, seed=0):
    random = np.random.default_rng(seed)
    common = random.integers(2, size=rows)
    return pd.DataFrame(
        {name: (common + random.binomial(2, 0.3, rows)) % (2 + at % 2) for at, name in enumerate(names)}
    )


def test_an_edge_that_does_not_matter_leaves_one_number_even_with_missing_cells():
    frame = noisy_copies("wxy").mask(np.random.default_rng(0).random((400, 3)) < 0.2)
    assert intervene(fit(parse("w -- x, x -> y"), from_frame(frame)), "y", {"x": 1})["settled"]
    answer = intervene(fit(parse("w -- x, x -- y"), from_frame(frame)), "y", {"x": 1})
    assert answer["ask"] == ["x", "y"]


def colliders(dag):
    return {
        (a, child, b)
        for child in dag
        for a, b in combinations(sorted(dag.pred[child]), 2)
        if not dag.has_edge(a, b) and not dag.has_edge(b, a)
    }


def equivalent_dags(dag):
    for flips in product((1, -1), repeat=len(dag.edges)):
        other = nx.DiGraph(arc[::flip] for arc, flip in zip(dag.edges, flips, strict=True))
        if nx.is_directed_acyclic_graph(other) and colliders(other) == colliders(dag):
            yield other


def by_enumeration(frame, dag, target, do, evidence):
    """Pearl's truncated product, summed over every combination of states."""
    rows, names = frame.to_numpy(), list(frame)
    sizes = rows.max(axis=0) + 1
    totals = np.zeros(sizes[names.index(target)])
    for states in map(np.array, product(*map(range, sizes))):
        if all(states[names.index(name)] == value for name, value in (do | evidence).items()):
            weight = 1.0
            for name in set(dag) - set(do):
                own, parents = names.index(name), [names.index(parent) for parent in dag.pred[name]]
                alike = rows[(rows[:, parents] == states[parents]).all(axis=1), own]
                shares = ((rows == states).sum(axis=0) + 1 / sizes) / (len(rows) + 1)
                prior = shares[parents].prod()
                weight *= ((alike == states[own]).sum() + prior * shares[own]) / (len(alike) + prior)
            totals[states[names.index(target)]] += weight
    return totals / totals.sum()


@pytest.mark.parametrize("seed", range(30))
def test_ranges_are_those_of_trying_every_equivalent_dag(seed):
    random = np.random.default_rng(seed)
    names = random.permutation(list("abcde")).tolist()
    dag = nx.DiGraph(pair for pair in combinations(names, 2) if random.random() < 0.45)
    nx.add_path(dag, names)
    dags = list(equivalent_dags(dag))
    dags = [other for other in dags if seed % 3 or other.has_edge(*names[:2])]  # an expert's arc
    result = graph(*((a, "->" if all(d.has_edge(a, b) for d in dags) else "--", b) for a, b in dag.edges))
    frame = noisy_copies("abcde", seed=seed)
    target, first, second, seen, _ = random.permutation(names).tolist()
    do, evidence = {first: 1} | ({second: 0} if seed % 2 else {}), {seen: 1} if seed % 4 < 2 else {}

    answer = intervene(fit(result, from_frame(frame)), target, do, evidence)
    outcomes = np.array([by_enumeration(frame, other, target, do, evidence) for other in dags])
    expected = np.stack([outcomes.min(axis=0), outcomes.max(axis=0)], axis=1)
    assert np.array(list(answer["ranges"].values())) == pytest.approx(expected)
    assert answer["settled"] == (np.ptp(outcomes, axis=0).max() < 1e-9)


def test_a_ring_that_must_hold_a_collider_is_tried_every_way_or_says_that_it_was_not():
    model = fit(parse("a -- b, b -- c, c -- d, d -- a"), from_frame(noisy_copies("abcd")))
    answer = intervene(model, "c", {"a": 1})
    assert len(answer["scenarios"]) == 2**4 - 2  # all but the two cycles
    names = "abcdefghijkl"
    ring = graph(*((a, "--", b) for a, b in zip(names, names[1:] + "a", strict=True)))
    assert "may be wider" in query(fit(ring, from_frame(noisy_copies(names))), "a")["warnings"][0]


def test_a_number_picks_the_bin_that_the_job_gave():
    dose = np.linspace(0, 10, 101)
    table = from_frame(pd.DataFrame({"dose": dose, "cured": dose >= 4}))
    model = fit(parse("dose -> cured"), table, {"bins": {"dose": [4, 8]}})
    answer = intervene(model, "cured", {"dose": 4.0})
    assert answer["do"] == {"dose": "4"}
    assert query(model, "cured", {"dose": 4.0})["evidence"] == {"dose": "4 to <8"}
    assert intervene(model, "cured", {"dose": "4 to <8"})["probabilities"]["True"] > 0.95
    assert query(model, "dose", {"cured": "false"})["probabilities"]["<4"] > 0.99
    assert fit(parse("dose -> cured") | {"binned": {"dose": [5]}}, table).states["dose"] == ["<5", ">=5"]


@pytest.mark.parametrize(("causes", "bins"), [(1, 5), (3, 4), (8, 3), (15, 2)])
def test_a_variable_with_more_parents_gets_fewer_bins(causes, bins):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, causes + 1))).add_prefix("x")
    result = graph(*((name, "->", "x0") for name in frame.columns[1:]))
    assert len(query(fit(result, from_frame(frame)), "x0")["probabilities"]) == bins


def test_an_answer_with_no_rows_behind_it_carries_a_warning():
    frame = noisy_copies(["ill", "well"]).assign(drug=lambda frame: frame.ill)
    model = fit(parse("ill -> drug, ill -> well, drug -> well"), from_frame(frame))
    assert "not backed by data" in intervene(model, "well", {"drug": 1})["warnings"][0]
    assert "Only 0 of the rows" in query(model, "well", {"drug": 1, "ill": 0})["warnings"][0]


@pytest.mark.parametrize(
    ("target", "do", "evidence", "cause"),
    [
        ("wel", {}, {}, "Did you mean 'well'"),
        ("well", {"drugs": 1}, {}, "Did you mean 'drug'"),
        ("well", {}, {"ill": "yes"}, "Choose from '0', '1'"),
        ("well", {"drug": 1}, {"drug": 0}, "'drug' can be only one"),
        ("well", {"well": 1}, {}, "'well' can be only one"),
    ],
)
def test_a_bad_query_names_the_cause(target, do, evidence, cause):
    with pytest.raises(InputError, match=cause):
        intervene(fit(parse("ill -> drug, drug -> well"), TRIAL), target, do, evidence)


def test_a_table_too_large_to_build_is_refused_by_name_and_other_queries_still_work():
    causes = [f"cause{n}" for n in range(70)]  # more cells than 64 bits can count
    result = graph(*((cause, "->", "hub") for cause in causes))
    table = from_frame(noisy_copies([*causes, "hub"]))
    with pytest.raises(InputError, match="table of 'hub' would have"):
        query(fit(result, table), "hub")
    with pytest.raises(InputError, match="table of 'hub' would have"):
        export(result, "bif", table)
    assert query(fit(result, table), "cause0")["settled"]


def test_inference_that_would_need_a_huge_table_is_refused_beforehand():
    causes = [f"cause{n}" for n in range(24)]
    effects = {f"{a}{b}": (a, b) for a, b in combinations(causes, 2)}
    result = graph(*((cause, "->", effect) for effect, pair in effects.items() for cause in pair))
    model = fit(result, from_frame(noisy_copies([*causes, *effects])))
    with pytest.raises(InputError, match=r"needs a table of .* cells round 'cause"):
        query(model, "cause0", dict.fromkeys(effects, 0))
