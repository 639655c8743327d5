import networkx as nx
import numpy as np
import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.graphs.distance import arcs_of
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, TEMPORARY, pairs
from orienteer.learning import Study, conclude, learn, run_phases
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.naming import Naming
from orienteer.learning.paper import colliders, phases, skeleton
from orienteer.learning.paper.conversion import convert_to_dag
from orienteer.tables import from_frame
from tests.graphs.slow import equivalent_dags, is_acyclic, random_dag
from tests.learning.shapes import drawn, links, noisy_or, said

NAMES = "abcdefg"


@pytest.fixture
def by_oracle(monkeypatch):
    """A study whose kernels run as Python and ask d-separation in place of the data."""

    def study_of(dag, knowledge=None):
        def separated(sieve, x, given, others):
            tested.extend((x, y, *given) for y in others)
            found = [
                y
                for y in others.tolist()
                if nx.is_d_separator(nx.DiGraph(dag), int(x), y, set(given.tolist()))
            ]
            others[: len(found)] = found
            return len(found)

        for module, kernel in ((skeleton, "separate_edges"), (colliders, "find_separators")):
            monkeypatch.setattr(module, "sift", separated)
            monkeypatch.setattr(module, kernel, getattr(module, kernel).py_func)
        monkeypatch.setattr(phases, "make_ready", lambda study: None)
        # Noise: whatever the greedy step makes of it, the oracle's colliders must survive.
        noise = np.random.default_rng(0).integers(0, 2, (4000, len(dag)))
        frame = pd.DataFrame(noise, columns=list(NAMES[: len(dag)]))
        return Study(from_frame(frame), knowledge, {"method": "paper"})

    tested = study_of.tested = []
    return study_of


def named(mask):
    return {(NAMES[a], NAMES[b]) for a, b in pairs(mask)}


@pytest.mark.parametrize("seed", range(40))
def test_an_oracle_gives_the_true_class_and_truthful_answers_the_true_dag(by_oracle, seed):
    dag = random_dag(seed, size=7, density=0.35)
    study = by_oracle(dag)
    draft, answers = run_phases(study), []
    conclusion = conclude(study, draft, answers, ask=1)
    assert set(arcs_of(conclusion.result.edges)) == named(np.any(equivalent_dags(dag), axis=0))
    while conclusion.questions:
        pair = conclusion.questions[0].variables
        answers.append(said(pair if pair in named(dag) else pair[::-1]))
        conclusion = conclude(study, draft, answers, ask=1)
    assert set(arcs_of(conclusion.result.edges)) == named(dag)


@pytest.mark.parametrize("seed", range(15))
def test_true_certain_statements_keep_the_oracles_skeleton(by_oracle, seed):
    dag = random_dag(seed, size=7, density=0.4)
    study = by_oracle(dag, {"statements": [said(arc) for arc in sorted(named(dag))[::2]]})
    assert np.array_equal(run_phases(study).state.skeleton, dag | dag.T)


def test_a_forbidden_pair_is_neither_tested_for_an_edge_nor_made_a_collider(by_oracle):
    chain = np.eye(3, k=1, dtype=bool)
    study = by_oracle(chain, {"forbidden": [{"from": "a", "to": "c"}, {"from": "c", "to": "a"}]})
    skeleton.learn_skeleton(study, np.zeros_like(chain), None, lambda done: None)
    assert all(set(test[:2]) != {0, 2} for test in by_oracle.tested)
    assert drawn(conclude(study, run_phases(study), []).result) == {"a-b", "b-c"}


@pytest.mark.parametrize(
    ("also_with_middle", "disputed", "mark"),
    [(False, False, DEFINITIVE), (False, True, TEMPORARY), (True, False, TEMPORARY), (True, True, LINE)],
)
def test_the_four_cases_of_algorithm_2(also_with_middle, disputed, mark):
    chain = np.eye(3, k=1, dtype=bool)
    believed = {(1, 0)} if disputed else set()
    graph = colliders.mark_colliders(
        chain | chain.T, chain & False, believed, {(0, 1, 2): [True, also_with_middle]}
    )
    assert graph[0, 1] == graph[2, 1] == mark


def test_algorithm_3_breaks_a_cycle_of_definitive_arcs():
    cycle = (np.roll(np.eye(3), 1, axis=1) * DEFINITIVE).astype(np.uint8)
    dag = convert_to_dag(cycle, Knowledge(Naming("abc")))
    assert is_acyclic(dag != NONE)
    assert (dag == cycle)[cycle != NONE].sum() == 2


def test_maximin_asks_first_about_the_middle_of_a_chain():
    study = Study(
        from_frame(noisy_or("ab bc cd de ef", rows=5000)), None, {"method": "paper", "alpha": 0.001}
    )
    (question,) = conclude(study, run_phases(study), [], ask=3).questions
    assert question.variables == ("c", "d")
    assert "2 other links" in question.reason


def test_a_weak_answer_orients_nothing_and_is_not_asked_again():
    study = Study(from_frame(noisy_or("ab")), None, {"method": "paper"})
    conclusion = conclude(study, run_phases(study), [said("ab", 0.55)], ask=1)
    assert drawn(conclusion.result) == {"a-b"}
    assert not conclusion.questions


def test_a_table_that_is_too_dense_is_refused_unless_the_depth_is_limited(monkeypatch):
    random = np.random.default_rng(0)
    dense = pd.DataFrame(random.normal(size=(2000, 1)) + random.normal(size=(2000, 8))).add_prefix("x")
    monkeypatch.setattr(skeleton, "MOST_TESTS", 1000)
    with pytest.raises(InputError, match=r"too densely linked.*given 3 other variables"):
        learn(dense, method="paper")
    assert len(learn(dense, method="paper", max_depth=3).edges) > 20


def test_a_wide_table_of_noise_gets_few_links():
    noise = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, 600))).add_prefix("x")
    by_default, as_given = (learn(noise, method="paper", max_depth=0, alpha=alpha) for alpha in (None, 0.03))
    assert 2 * len(by_default.edges) / 600 == pytest.approx(10, rel=0.1)
    assert 2 * len(as_given.edges) / 600 == pytest.approx(18, rel=0.1)


def test_the_depth_limit_is_kept_and_reported():
    result = learn(noisy_or("ab bc"), method="paper", max_depth=0)
    assert len(links(result)) == 3
    assert result.max_depth == 0
