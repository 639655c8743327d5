"""Where the network's own tables would be wrong: numbers, gaps, empty rows and hidden causes."""

import numpy as np
import pandas as pd
import pytest

from orienteer.effects import effect
from orienteer.errors import InputError
from orienteer.learning import learn
from orienteer.networks import export, fit, intervene, query
from tests.effects.tables import in_order, shop, trial, ward
from tests.networks.shapes import parse

SHOP = parse("demand -> price, demand -> sales, price -> sales")


def test_setting_a_drug_agrees_with_its_effect_although_the_confounder_is_a_number():
    table, truth = ward()
    result = learn(table, in_order(table))
    chances = [
        intervene(fit(result, table), "died", {"drug": one})["probabilities"]["yes"] for one in ("no", "yes")
    ]
    assert chances == pytest.approx(effect(result, table, "drug", "died")["means"], abs=1e-4)
    assert chances[1] - chances[0] == pytest.approx(truth, abs=0.012)


def test_a_number_that_is_set_is_not_rounded_to_its_bin():
    table = shop()
    model = fit(SHOP, table)
    low, high = (intervene(model, "sales", {"price": price}) for price in (50, 50.5))
    assert high["mean"] - low["mean"] == pytest.approx(-1.5, abs=0.15)
    truth = table.sales + 3 * (table.price - 50)
    shares = np.bincount(np.digitize(truth, model.column("sales").cuts)) / len(table)
    assert list(low["probabilities"].values()) == pytest.approx(shares, abs=0.02)


def test_evidence_and_a_second_setting_are_taken_with_the_raw_numbers_too():
    table = shop()
    model = fit(SHOP, table, {"bins": {"demand": [0]}})
    busy = intervene(model, "sales", {"price": 51}, {"demand": ">=0"})
    assert busy["mean"] == pytest.approx(400 + 25 * table.demand[table.demand >= 0].mean() - 153, abs=0.5)
    assert intervene(model, "sales", {"price": 52, "demand": 1})["mean"] == pytest.approx(269, abs=0.5)
    assert intervene(model, "demand", {"price": 52})["mean"] == pytest.approx(table.demand.mean())


def test_a_link_too_weak_to_draw_is_not_reported_as_exactly_nothing():
    table = trial().assign(score=lambda rows: rows.score > 0)[["arm", "score"]]
    answers = [intervene(fit(parse("", variables=table), table), "score", {"arm": arm}) for arm in (0, 1)]
    seen = table.groupby("arm").score.mean().tolist()
    assert [answer["probabilities"]["True"] for answer in answers] == pytest.approx(seen, abs=0.002)
    assert "no path" in answers[0]["warnings"][0]


@pytest.mark.parametrize("part", ["do", "evidence"])
def test_a_number_outside_the_data_is_refused(part):
    with pytest.raises(InputError, match="say nothing about 80000"):
        intervene(fit(SHOP, shop(500)), "sales", **{"do": {}, part: {"price": 80_000}})


def test_cells_missing_more_often_for_the_ill_bias_no_table():
    random = np.random.default_rng(0)
    old = random.random(20_000) < 0.5
    ill = random.random(20_000) < np.where(old, 0.6, 0.1)
    away = random.random(20_000) < np.where(ill, 0.8, 0.2)
    table = pd.DataFrame({"age": np.where(old, "old", "young"), "ill": ill, "away": away})
    table.loc[ill & (random.random(20_000) < 0.7), "age"] = None
    model = fit(parse("age -> ill, ill -> away"), table)
    assert query(model, "ill")["probabilities"]["True"] == pytest.approx(ill.mean(), abs=1e-4)
    assert model.tables()["age"] == pytest.approx([0.5, 0.5], abs=0.015)
    assert query(model, "ill", {"age": "old"})["probabilities"]["True"] == pytest.approx(0.6, abs=0.015)


def test_a_combination_of_parents_that_no_row_has_gets_the_overall_share():
    random = np.random.default_rng(0)
    common = random.integers(8, size=3000)
    table = pd.DataFrame(
        {name: [f"s{one}" for one in common] for name in "ab"} | {"y": random.random(3000) < 0.13}
    )
    answer = query(fit(parse("a -> y, b -> y"), table), "y")
    assert answer["probabilities"]["True"] == pytest.approx(table.y.mean(), abs=0.005)


def hidden_behind(*names):
    random = np.random.default_rng(0)
    hidden = random.random(4000) < 0.5
    return pd.DataFrame({name: hidden ^ (random.random(4000) < 0.1) for name in names})


@pytest.mark.parametrize(
    "result",
    [parse("a <-> b", variables="c"), parse("", "abc") | {"hidden_factors": [{"variables": [*"abc"]}]}],
)
def test_a_hidden_cause_keeps_what_is_seen_and_gives_no_figure_for_what_is_set(result):
    table = hidden_behind(*"abc")
    model = fit(result, table)
    assert query(model, "b", {"a": True})["probabilities"]["True"] == pytest.approx(0.82, abs=0.03)
    for cause, target in ("ab", "ba"):
        answer = intervene(model, target, {cause: True})
        assert (answer["settled"], answer["probabilities"], answer["ranges"]["True"]) == (False, None, [0, 1])
        assert "outside the table" in answer["warnings"][0]
    assert b"property hidden_cause" in export(result, "bif", table)
    assert ["a", "b"] in model.describe()["hidden_causes"]


def test_a_back_door_through_a_hidden_cause_is_closed_where_a_column_can():
    table = hidden_behind("x", "c")
    table["y"] = table.c ^ (np.random.default_rng(1).random(4000) < 0.1)
    answer = intervene(fit(parse("x <-> c, c -> y, x -> y"), table), "y", {"x": True})
    assert answer["probabilities"]["True"] == pytest.approx(table.y.mean(), abs=0.03)


def test_a_result_brings_its_own_way_of_reading_the_table():
    table = shop(500).assign(price=lambda rows: rows.price.round().mask(rows.index < 30, -1))
    result = learn(table, bins={"demand": [0]}, missing={"price": [-1]})
    for given in (result, result.to_dict()):
        model = fit(given, table)
        assert model.states["demand"] == ["<0", ">=0"]
        with pytest.raises(InputError, match="say nothing about -1"):
            query(model, "sales", {"price": -1})
