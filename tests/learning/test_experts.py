"""Orders, fixed columns, unsure bans and panels of experts, and what the result says of each."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.learning import Study, check_request, conclude, learn, run_phases
from orienteer.learning.beliefs import log_odds
from orienteer.learning.carrying import carried_over
from orienteer.learning.schemas import ResultSchema
from orienteer.learning.search import finishing
from orienteer.learning.search.experts import with_experts
from orienteer.tables import from_frame
from tests.learning.shapes import drawn, links, noisy_or, random_case, said

both_methods = pytest.mark.parametrize("method", ["search", "paper"])


def answered(frame, answers, knowledge=None, **options):
    study = Study(from_frame(frame), knowledge, options)
    return conclude(study, run_phases(study), answers).result


def direction(result):
    [edge] = result.edges
    return edge["confidence"]["direction"]


def outcomes(result):
    return [claim["outcome"] for claim in result.claims]


@pytest.fixture
def unsure_data(monkeypatch):
    """The data are 80% sure of each direction that they favour, as on a table that no model fits."""

    def doubting(evidence, *rest):
        evidence.direction_odds.clip(-log_odds(0.8), log_odds(0.8), out=evidence.direction_odds)
        return with_experts(evidence, *rest)

    monkeypatch.setattr(finishing, "with_experts", doubting)


@both_methods
@pytest.mark.parametrize(
    ("knowledge", "reason"),
    [
        ({"fixed": ["b"]}, "A fixed column: nothing else here affects b."),
        ({"fixed": [{"variables": ["b"], "probability": 0.8}]}, "A fixed column, at 80%: nothing else"),
        ({"tiers": [["b"], ["a"]]}, "The tiers: b comes before a."),
        (
            {"orders": [{"groups": [["b"], ["a"]], "probability": 0.7, "expert": "Lab"}]},
            "An order by Lab, at 70%",
        ),
        ({"forbidden": [said("ab")]}, "A ban: a is not a direct cause of b."),
        ({"forbidden": [said("ab", 0.9, expert="Lab")]}, "A ban by Lab, at 90%"),
        ({"answers": [{"fixed": ["b"], "probability": 0.9}]}, "An answer, at 90%: nothing else"),
        ({"answers": [{"groups": [["b"], ["a"]]}]}, "An answer: b comes before a."),
    ],
)
def test_each_kind_of_knowledge_directs_an_edge_and_is_named(method, knowledge, reason):
    result = learn(noisy_or("ab"), knowledge, method=method)
    assert drawn(result) == {"b>a"}
    assert result.edges[0]["reason"].startswith(reason)
    assert outcomes(result) == ["held"]


@both_methods
@pytest.mark.parametrize("answer", [{"fixed": ["c"]}, {"groups": [["c"], ["b"]], "probability": 0.9}])
def test_an_answer_about_several_variables_directs_a_chain(method, answer):
    assert drawn(answered(noisy_or("ab bc"), [answer], method=method, alpha=0.001)) == {"c>b", "b>a"}


def test_one_fixed_column_may_cause_another():
    result = learn(noisy_or("ab bc"), {"fixed": ["a", "b"]})
    assert drawn(result) == {"a-b", "b>c"}
    assert result.fixed == ["a", "b"]


def test_a_hunch_is_no_ban():
    result = learn(noisy_or("ac bc de"), {"forbidden": [said("ac", 0.55), said("de", 0.55)]})
    assert drawn(result) == {"a>c", "b>c", "d-e"}
    assert outcomes(result) == ["overruled", "open"]
    assert [(each["from"], each["to"], each["said"]) for each in result.conflicts] == [("a", "c", "ban")]


def test_an_order_adds_no_link_and_yields_to_sure_data():
    order = {"groups": [["c", "z"], ["a"]], "probability": 0.8}
    result = learn(noisy_or("ac bc", lone="z"), {"orders": [order]})
    assert drawn(result) == {"a>c", "b>c"}
    assert outcomes(result) == ["overruled"]
    assert not result.tiers


@pytest.mark.parametrize(
    "knowledge",
    [
        {"statements": [said("ca", 0.9)]},
        {"orders": [{"groups": [["c"], ["a"]], "probability": 0.9}]},
        {"fixed": [{"variables": ["c"], "probability": 0.9}]},
    ],
)
def test_an_expert_who_is_surer_than_the_data_wins_and_keeps_their_reliability(unsure_data, knowledge):
    result = learn(noisy_or("ac bc", rows=20_000), knowledge)
    [edge] = [edge for edge in result.edges if {edge["from"], edge["to"]} == {"a", "c"}]
    assert (edge["from"], edge["directed"], edge["oriented_by"]) == ("c", True, "expert")
    assert edge["confidence"]["direction"] == pytest.approx(9 / 13, abs=0.01)
    assert not result.conflicts
    assert result.experts[0]["reliability"] == 0.9


def test_an_expert_who_is_less_sure_than_the_data_loses(unsure_data):
    assert drawn(learn(noisy_or("ac bc"), {"statements": [said("ca", 0.65)]})) == {"a>c", "b>c"}


def test_repeating_a_claim_adds_no_weight_and_a_second_expert_does():
    frame, once = noisy_or("ab"), said("ab", 0.7, expert="one")
    order = {"groups": [["a"], ["b"]], "probability": 0.7, "expert": "one"}
    assert direction(answered(frame, [once] * 3, {"statements": [once], "orders": [order]})) == 0.7
    assert direction(answered(frame, [once, once | {"expert": "two"}])) == pytest.approx(49 / 58, abs=0.001)


@both_methods
@pytest.mark.parametrize(
    "answers",
    [
        [said("ab"), said("ba")],
        [said("ab"), said("ab", answer="unrelated")],
        [said("ab"), said("ab", answer="hidden_cause")],
        [{"groups": [["a"], ["b"]]}, {"groups": [["b"], ["a"]]}],
        [{"fixed": ["b"]}, said("ab")],
    ],
)
def test_certain_answers_that_clash_are_a_disagreement(method, answers):
    signed = [answer | {"expert": name} for answer, name in zip(answers, ["one", "two"], strict=True)]
    check_request("ab", None, {}, signed)
    result = answered(noisy_or("ab"), signed, method=method)
    assert links(result) == {frozenset("ab")}
    [disagreement] = result.disagreements
    assert sorted(disagreement["sides"]) == [["one"], ["two"]]


def test_certain_answers_in_a_cycle_are_refused_only_from_one_author():
    cycle = [said("ab"), said("bc"), said("ca")]
    with pytest.raises(InputError, match="cycle"):
        check_request("abc", None, {}, cycle)
    result = answered(noisy_or("ab bc"), [each | {"expert": each["from"]} for each in cycle])
    assert outcomes(result).count("overruled") == 1


def test_a_certain_answer_against_certain_knowledge_is_refused():
    with pytest.raises(InputError, match="'a' is fixed"):
        answered(noisy_or("ab"), [said("ba")], {"fixed": ["a"]})


def test_answers_are_weighed_by_their_authors_record():
    arcs = ["ac", "bc", "df", "ef", "gi", "hi", "yz"]
    answers = [said(arc, 0.8, expert="careful") for arc in arcs]
    answers += [said(arc[::-1], 0.85, expert="hasty") for arc in arcs]
    result = answered(noisy_or(" ".join(arcs)), answers)
    assert "y>z" in drawn(result)
    careful, hasty = result.experts
    assert (careful["answers"], careful["statements"]) == (7, 0)
    assert careful["reliability"] > hasty["reliability"]


def test_a_large_panel_follows_its_majority():
    answers = [said("ab" if at % 5 else "ba", 0.8, expert=f"expert {at}") for at in range(3000)]
    assert drawn(answered(noisy_or("ab"), answers)) == {"a>b"}


def test_an_overruled_unrelated_is_reported_as_such():
    [conflict] = answered(noisy_or("ab"), [said("ab", 0.8, answer="unrelated")]).conflicts
    assert (conflict["said"], conflict["reason"]) == ("unrelated", "The data show a direct link.")


def test_an_even_bet_is_reported_and_a_long_shot_that_comes_in_is_not_overruled():
    statements = [said("ab", 0.9, existence=0.4), said("az", 0.9, existence=0.5), said("ay")]
    result = learn(noisy_or("ab", lone="yz", rows=20_000), {"statements": statements}, columns=list("abz"))
    assert outcomes(result) == ["held", "ignored", "unused"]
    assert not result.conflicts


@both_methods
def test_a_statement_about_a_column_that_was_set_aside_directs_nothing_else(method):
    result = learn(noisy_or("ab").assign(k=1), {"statements": [said("kb")]}, method=method)
    assert {(edge["from"], edge["oriented_by"]) for edge in result.edges} == {("a", None), ("k", "expert")}


@both_methods
def test_tiers_direct_an_edge_through_a_variable_that_has_none(method):
    result = learn(noisy_or("ax xb"), {"tiers": [["a"], ["b"]]}, method=method, alpha=0.001)
    assert drawn(result) == {"a-x", "x>b"}


@both_methods
@pytest.mark.parametrize("seed", range(12))
def test_no_path_leads_to_an_earlier_tier(method, seed):
    frame, truth = random_case(seed, size=12, rows=2000)
    backwards = list(nx.topological_sort(nx.DiGraph(truth)))[::-1]
    tiers = [backwards[:2], backwards[5:6], backwards[-2:]]
    result = learn(frame, {"tiers": tiers}, method=method)
    paths = nx.transitive_closure_dag(nx.DiGraph(map(tuple, result.dag))).edges
    tier = {name: at for at, names in enumerate(tiers) for name in names}
    assert all(tier[a] <= tier[b] for a, b in paths if a in tier and b in tier)
    assert {(e["from"], e["to"]) for e in result.edges if e["directed"]} <= set(map(tuple, result.dag))


@pytest.mark.parametrize(
    ("knowledge", "cause"),
    [
        ({"fixed": ["x"]}, "Unknown variable 'x'"),
        ({"fixed": [{"variables": ["a"], "probability": 2}]}, "fixed.0.probability"),
        ({"fixed": [3]}, "fixed.0: Not a valid string"),
        ({"fixed": ["a"], "statements": [said("ba")]}, "'a' is fixed"),
        ({"orders": [{"groups": [["a"], ["a"]]}]}, "'a' is in two groups"),
        ({"orders": [{"groups": [["a"], ["b"]]}], "tiers": [["b"], ["a"]]}, "contradicts itself"),
        ({"tiers": [["a"], ["b"]], "statements": [said("bc"), said("ca")]}, "cycle.*earlier tier"),
        ({"statements": [said("ab"), said("ab", hidden_cause=True)]}, "share only a hidden cause"),
        ({"answers": [{"answer": "fixed"}]}, "answers.0.fixed: Missing"),
        ({"answers": [{"fixed": ["a"], "answer": "unrelated"}]}, "answers.0.answer: Must be one of"),
        ({"answers": [said("ab") | {"groups": [["a"], ["b"]]}]}, "answers.0.from"),
    ],
)
def test_bad_orders_and_fixed_columns_are_refused_with_the_cause(knowledge, cause):
    with pytest.raises(InputError, match=cause):
        check_request("abc", knowledge, {})


@both_methods
def test_a_computed_column_has_its_inputs_as_causes_unless_somebody_says_otherwise(method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=list("ab"))
    frame["z"] = frame.a + frame.b
    result = learn(frame, method=method)
    assert drawn(result) == {"a>z", "b>z"}
    assert {edge["oriented_by"] for edge in result.edges} == {"definition"}
    assert "z>a" in drawn(learn(frame, {"statements": [said("za")]}, method=method))


def test_an_arc_out_of_a_units_trait_is_not_credited_to_an_expert():
    random = np.random.default_rng(0)
    size, shop = random.normal(size=80).repeat(6), np.arange(80).repeat(6)
    frame = pd.DataFrame({"shop": shop, "size": size, "sales": size + random.normal(size=480)})
    [edge] = learn(frame, unit="shop").edges
    assert (edge["from"], edge["oriented_by"]) == ("size", "time")


def test_knowledge_may_name_a_one_hot_group_or_its_members():
    random = np.random.default_rng(0)
    plan = random.choice(list("abc"), 1000)
    frame = pd.get_dummies(pd.DataFrame({"plan": plan}), dtype=int)
    frame["left"] = random.random(1000) < np.where(plan == "a", 0.1, 0.7)
    for name in ("plan", "plan_b"):
        assert drawn(learn(frame, {"fixed": [name]})) == {"plan>left"}


def test_knowledge_is_carried_over_without_the_columns_that_are_gone():
    knowledge = {
        "statements": [said("ab"), said("ax", expert="Lab")],
        "tiers": [["a", "x"], ["y"], ["b"]],
        "fixed": ["x", {"variables": ["a", "y"], "probability": 0.8}],
        "answers": [{"groups": [["y"], ["a"], ["b"]]}, {"fixed": ["x"]}],
    }
    kept, notes = carried_over(knowledge, "ab")
    check_request("ab", kept, {})
    assert kept["tiers"] == kept["answers"][0]["groups"] == [["a"], ["b"]]
    assert [len(kept[part]) for part in ("statements", "fixed", "answers")] == [1, 1, 1]
    assert notes[0] == "The table has no column 'x', so Lab's statement about 'a' and 'x' is left out."
    assert len(notes) == 6


@pytest.mark.parametrize("seed", range(6))
def test_support_rises_with_the_chance_of_a_link(seed):
    edges = learn(random_case(seed, size=20, rows=300)[0]).edges
    doubtful = sorted(
        (e["confidence"]["existence"], e["support"]) for e in edges if e["confidence"]["existence"] < 0.99
    )
    assert all(edge["support"] > 0 for edge in edges)
    assert all(support < 12 for _, support in doubtful)
    assert [support for _, support in doubtful] == sorted(support for _, support in doubtful)


@both_methods
def test_a_computed_column_keeps_its_own_effects(method):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    frame = pd.DataFrame({"a": a, "b": b, "z": a + b, "w": a + b + noise})
    assert drawn(learn(frame, method=method, alpha=0.001)) == {"a>z", "b>z", "z>w"}


def anything_said(random, names):
    """Knowledge and answers of every kind, right or wrong, from three experts."""

    def some(least, most):
        return random.choice(names, random.integers(least, most + 1), replace=False).tolist()

    def belief():
        return {"probability": random.choice([0.55, 0.8, 0.95, 1]), "expert": random.choice([None, "x", "y"])}

    def pair(**more):
        return said(some(2, 2), **belief(), **more)

    def order():
        return {"groups": [part.tolist() for part in np.array_split(some(2, 5), 3)], **belief()}

    knowledge = {
        "statements": [pair(existence=random.choice([1, 0.7, 0.2])) for _ in range(3)]
        + [pair(hidden_cause=True)],
        "forbidden": [pair(), pair()],
        "orders": [order()],
        "fixed": [{"variables": some(1, 2), **belief()}],
    }
    kinds = random.choice(["direction", "direction", "unrelated", "hidden_cause", "unknown"], 8)
    return knowledge, [
        *(pair(answer=kind) for kind in kinds),
        order(),
        order(),
        {"fixed": some(0, 2), **belief()},
    ]


@both_methods
@pytest.mark.parametrize("seed", [*range(20), 161])
def test_whatever_is_accepted_gives_a_sound_result(method, seed):
    random, frame = np.random.default_rng(seed), random_case(seed, size=7)[0]

    def accepted(knowledge, answers=()):
        try:
            check_request(list(frame), knowledge, {}, answers)
        except InputError:
            return False
        return True

    knowledge, answers = anything_said(random, list(frame))
    while not accepted(knowledge):
        knowledge, answers = anything_said(random, list(frame))
    answers = [answer for answer in answers if accepted(knowledge, [answer])]
    result = answered(frame, answers, knowledge, method=method)
    assert ResultSchema().validate(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == {}
    assert nx.is_directed_acyclic_graph(nx.DiGraph(map(tuple, result.dag)))
    for claim in result.claims:
        if claim["probability"] == 1 and claim["kind"] in ("ban", "order", "fixed"):
            assert claim["outcome"] in ("held", "unused", "ignored"), claim
    for edge in result.edges:
        if sure := edge["confidence"]:
            assert edge["hidden_cause"] == (sure["hidden"] > 0.5) or sure["hidden"] == 0.5
            assert sure["existence"] >= 0.5
            assert sure["direction"] >= 0.6 or not edge["directed"]
