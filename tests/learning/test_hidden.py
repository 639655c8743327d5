"""Hidden common causes, and the check of a graph against its table."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.generated import continuous, mixed
from orienteer.learning import Study, conclude, learn, run_phases
from orienteer.tables import from_frame
from tests.learning.shapes import drawn, links, noisy_or, random_case, said

both_methods = pytest.mark.parametrize("method", ["search", "paper"])


def confounded(seed, rows=3000):
    """a -> b <-> c <- d"""
    a, d, hidden, *noise = np.random.default_rng(seed).normal(size=(5, rows))
    return pd.DataFrame({"a": a, "b": a + hidden + noise[0], "c": d + hidden + noise[1], "d": d})


def questionnaire(seed, items, rows=1500):
    random = np.random.default_rng(seed)
    answers = random.normal(size=(rows, 1)) * random.uniform(0.8, 1.5, items) + random.normal(
        size=(rows, items)
    )
    return pd.DataFrame(answers).add_prefix("q")


def marked(result):
    return {frozenset((edge["from"], edge["to"])) for edge in result.edges if edge["hidden_cause"]}


@pytest.mark.parametrize("seed", range(4))
def test_a_hidden_cause_is_marked_and_the_arc_that_imitated_it_is_removed(seed):
    result = learn(confounded(seed))
    assert drawn(result) == {"a>b", "b-c", "d>c"}
    assert marked(result) == {frozenset("bc")}
    assert all((edge["confidence"]["hidden"] > 0.5) == edge["hidden_cause"] for edge in result.edges)
    assert sorted(result.dag) == [["a", "b"], ["d", "c"]]
    assert result.check["failed"] == 0


def test_an_arc_that_a_cause_of_its_tail_shows_to_be_real_is_least_in_doubt():
    hidden = {edge["from"]: edge["confidence"]["hidden"] for edge in learn(noisy_or("ac bc cd")).edges}
    assert hidden["c"] < hidden["a"] < 0.2


@pytest.mark.parametrize("items", [5, 7, 12])
@pytest.mark.parametrize("as_scale", [False, True])
def test_one_factor_is_said_once_in_place_of_a_clique(items, as_scale):
    frame = questionnaire(items, items)
    frame = frame.round().clip(-2, 2).astype(int) if as_scale else frame
    result = learn(frame.assign(**noisy_or("ab", rows=len(frame))))
    assert result.hidden_factors == [{"variables": sorted(frame)}]
    assert drawn(result) == {"a-b"}
    assert not [pair for pair in result.likely_missing if pair["from"][0] == pair["to"][0] == "q"]


def test_a_link_that_the_factor_does_not_explain_stays():
    frame = questionnaire(0, 8)
    result = learn(frame.assign(z=frame.q0 + np.random.default_rng(1).normal(size=len(frame))))
    assert result.hidden_factors == [{"variables": sorted(frame)}]
    assert links(result) == {frozenset(("q0", "z"))}


def test_a_factor_elsewhere_in_the_table_hides_no_hidden_cause():
    result = learn(confounded(0).join(questionnaire(1, 7, rows=3000)))
    assert len(result.hidden_factors) == 1
    assert marked(result) == {frozenset("bc")}


def test_a_common_cause_in_the_table_is_no_hidden_factor():
    random = np.random.default_rng(0)
    cause = random.normal(size=(2000, 1))
    result = learn(pd.DataFrame(cause + random.normal(size=(2000, 6))).add_prefix("q").assign(z=cause))
    assert not result.hidden_factors
    assert not marked(result)


@pytest.mark.parametrize("seed", range(6))
def test_plain_confounding_is_no_hidden_factor(seed):
    w, v, dose, cure = np.random.default_rng(seed).normal(size=(4, 2000))
    v = v + 0.6 * w
    dose = dose + 0.6 * (w + v)
    result = learn(pd.DataFrame({"w": w, "v": v, "dose": dose, "cure": cure + 0.4 * (w + v + dose)}))
    assert not result.hidden_factors
    assert not marked(result)


def test_no_factor_spans_tiers():
    frame = questionnaire(0, 8)
    result = learn(frame, {"tiers": [list(frame)[:6], ["q6"], ["q7"]]})
    assert result.hidden_factors == [{"variables": list(frame)[:6]}]


def test_few_links_are_marked_when_nothing_is_hidden():
    cases = [random_case(seed, size=20, rows=2000) for seed in range(4)]
    results = [learn(frame) for frame, _ in cases + [continuous(seed, "linear", 15) for seed in range(4)]]
    assert sum(len(marked(result)) for result in results) <= 0.02 * sum(len(r.edges) for r in results)


@both_methods
@pytest.mark.parametrize("arcs", ["ab", ""])
def test_an_expert_can_state_a_hidden_cause_even_where_both_arcs_are_banned(method, arcs):
    stated = {"statements": [said("ab", 0.9, hidden_cause=True)]}
    for knowledge in (stated, stated | {"forbidden": [said("ab"), said("ba")]}):
        result = learn(noisy_or(arcs, lone="ab"), knowledge, method=method)
        assert marked(result) == links(result) == {frozenset("ab")}
        assert not result.conflicts


@both_methods
def test_an_expert_can_answer_with_a_hidden_cause(method):
    study = Study(from_frame(noisy_or("ab")), None, {"method": method})
    result = conclude(study, run_phases(study), [said("ab", 0.9, answer="hidden_cause")]).result
    assert marked(result) == {frozenset("ab")}


def test_an_expert_who_states_a_cause_wins_over_the_traces_of_a_hidden_one():
    result = learn(confounded(0), {"statements": [said("bc", 0.9)]})
    assert "b>c" in drawn(result)
    assert not marked(result)


@pytest.mark.parametrize(
    "make", [lambda seed: mixed(seed, "additive", 12), lambda seed: random_case(seed, rows=2000)]
)
def test_the_check_passes_the_true_graph_and_names_a_link_that_was_banned(make):
    failed = 0
    for seed in range(4):
        frame, truth = make(seed)
        result = learn(frame, {"statements": [said(arc) for arc in truth]})
        failed += result.check["failed"]
        strongest = max(result.edges, key=lambda edge: edge["strength"])
        pair = strongest["from"], strongest["to"]
        others = [(a, b) for a in frame for b in frame if a != b and ((a, b) not in truth or (a, b) == pair)]
        check = learn(frame, {"forbidden": [said(arc) for arc in others]}).check
        assert set(pair) in [{worst["from"], worst["to"]} for worst in check["worst"]]
        assert check["worst"][0]["from"] in check["text"]
    assert failed <= 1


def test_the_check_says_what_it_cannot_see():
    assert "leaves no pair unlinked" in learn(noisy_or("ab")).check["text"]
    assert "under 30 rows" in learn(noisy_or("", lone="abc", rows=20)).check["text"]
    few, many = (learn(noisy_or("", lone="abc", rows=rows)).check for rows in (50, 5000))
    assert few["detectable"] > 0.3 > many["detectable"]
