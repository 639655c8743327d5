"""The recipe: missing codes, one-hot groups, and following it again."""

import json

import numpy as np
import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.tables import MISSING, Choices, Recipe, from_frame, plan, prepare

ROWS = 600


def planned(frame, **choices):
    return plan(from_frame(pd.DataFrame(frame)), Choices(**choices))


def cells_of(column):
    if column.kind == "numeric":
        return [None if np.isnan(value) else value for value in column.values]
    return [None if code == MISSING else column.states[code] for code in column.values]


def shop(seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "plan": random.choice(["basic", "plus", "team"], ROWS),
            "age": np.append(random.integers(18, 90, ROWS - 3), [999] * 3),
            "spend": random.lognormal(3, 1, ROWS),
            "mood": random.choice(["low", "high", "medium", "refused"], ROWS),
            "stars": random.integers(1, 6, ROWS),
            "site": "one",
        }
    )
    return frame, pd.get_dummies(frame, columns=["plan"])


CHOICES = {"bins": {"spend": 4}, "missing": {"mood": ["Refused"]}, "kinds": {"stars": "numeric"}}


def test_following_a_stored_recipe_makes_the_columns_that_were_learned_from():
    _, frame = shop()
    made = plan(from_frame(frame), Choices(**CHOICES), keep=["site"])
    recipe = Recipe.from_dict(json.loads(json.dumps(made.recipe.to_dict())))
    assert recipe == made.recipe
    assert recipe["mood"].states == ("low", "medium", "high")
    for data in (frame, from_frame(frame)):
        again = recipe.apply(data)
        assert Recipe.of(again).variables == recipe.variables
        assert list(map(cells_of, again.columns)) == list(map(cells_of, made.table.columns))


def test_a_few_new_rows_get_the_states_bins_and_codes_of_the_first_table():
    recipe = planned(shop()[1], **CHOICES).recipe
    new = {"age": [999, 30], "spend": [0.0, 1e6], "mood": ["HIGH", "furious"], "stars": [2, 2]}
    new |= {"plan_basic": [0, 0], "plan_plus": [1, 0], "plan_team": [0, 1]}
    table = recipe.apply(pd.DataFrame(new))
    bins = recipe["spend"].states
    expected = [[None, 30], ["high", None], ["plus", "team"], [bins[0], bins[-1]], [2, 2]]
    assert list(map(cells_of, table.columns)) == expected
    assert "'furious' as missing" in table.warnings[0]
    assert recipe.apply(pd.DataFrame(new)[recipe.sources(["plan"])], ["plan_plus"]).names == ["plan"]
    with pytest.raises(InputError, match="Unknown column 'age'"):
        recipe.apply(pd.DataFrame(new).drop(columns="age"))


def with_cells(values, *cells):
    return np.append(values, cells)


RANDOM = np.random.default_rng(0)
AGES, RATINGS, NORMAL = RANDOM.integers(18, 100, ROWS), RANDOM.integers(1, 6, ROWS), RANDOM.normal(size=ROWS)
INCOMES = RANDOM.lognormal(9, 0.6, ROWS).clip(0, 45_000).round()


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        (with_cells(NORMAL, -999), ["-999"]),
        (with_cells(NORMAL * 1e160, -999), []),
        (with_cells(NORMAL, -999.9).astype(np.float32), ["-999.9"]),
        (with_cells(NORMAL, -9999, 9999), ["-9999", "9999"]),
        (with_cells(AGES, 999, 998, 99), ["998", "999"]),
        (with_cells(RATINGS, 99, 98, -9, -9, -9), ["-9", "98", "99"]),
        (with_cells(INCOMES, -99), ["-99"]),
        (["a", "b", "-999"] * 9, ["-999"]),
        (with_cells(INCOMES, *[99_999] * 9), []),
        (with_cells(AGES, 99, 99, 99), []),
        (with_cells(RATINGS, 9, 0), []),
        (with_cells(INCOMES, *[0] * 300), []),
        (with_cells(NORMAL * 400, -999).clip(-999), []),
        (with_cells(AGES - 18, -9), []),
        ([9, 19, 49, 999] * 9, []),
        (with_cells(RATINGS, *[999] * 5000), []),
    ],
)
def test_only_unmistakable_codes_are_read_as_missing(cells, codes):
    table = prepare(from_frame(pd.DataFrame({"x": cells})))
    assert list(table.columns[0].codes) == codes
    assert any("as missing" in warning for warning in table.warnings) == bool(codes)
    assert cells_of(table.columns[0]).count(None) == sum(
        str(cell).removesuffix(".0") in codes for cell in cells
    )


def test_a_row_of_codes_is_missing_even_in_a_column_that_could_hold_the_value():
    frame = pd.DataFrame({"age": AGES, "rating": RATINGS, "profit": NORMAL * 5000})
    frame.loc[7] = -999
    assert [cells_of(column)[7] for column in prepare(from_frame(frame)).columns] == [None] * 3


def test_the_user_names_missing_values_or_says_that_there_are_none():
    frame = {"a": with_cells(NORMAL, -999, 0), "b": with_cells(RATINGS, -999, 0)}
    for missing, codes in [
        ([0], [("0", "-999")] * 2),
        ({"a": [], "b": ["0.0"]}, [(), ("0.0", "-999")]),
        ([], [(), ()]),
    ]:
        assert [variable.codes for variable in planned(frame, missing=missing).recipe.variables] == codes
    with pytest.raises(InputError, match="Unknown column 'c'"):
        planned(frame, missing={"c": [1]})


def test_numbers_with_a_decimal_comma_and_a_word_can_be_made_numeric():
    frame = {"x": ["0,5", "1,5", "4,5", "unknown"] * 5}
    made = planned(frame, kinds={"x": "numeric"})
    assert cells_of(made.table.columns[0])[:4] == [0.5, 1.5, 4.5, None]
    assert made.table.warnings == ("Column 'x': read 'unknown' as missing.",)
    assert planned(frame, missing=["unknown"]).recipe["x"].states == ("0.5", "1.5", "4.5")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("named", [True, False])
def test_one_hot_groups_become_one_variable_each(seed, drop_first, named):
    random = np.random.default_rng(seed)
    raw = pd.DataFrame(
        {"home_town": random.choice(list("pqrst"), ROWS), "plan": random.choice(list("abcd"), ROWS)}
    )
    frame = pd.get_dummies(raw, drop_first=drop_first, dtype=[int, bool, float][seed])
    frame = frame.assign(plan_left=random.random(ROWS) < 0.4) if not drop_first else frame
    frame = frame.assign(rare=np.arange(ROWS) == 5).sample(frac=1, axis=1, random_state=seed)
    if not named:
        frame.columns = [f"V{at}" for at in range(frame.shape[1])]
    groups = [column for column in planned(frame).table.columns if column.members]
    groups.sort(key=lambda column: -len(column.states))
    if drop_first and not named:  # nothing then shows that they were one column
        assert not groups
        return
    assert [len(column.members) for column in groups] == [5 - drop_first, 4 - drop_first]
    for column, name in zip(groups, raw, strict=True):
        assert pd.crosstab(column.values, raw[name]).gt(0).sum().eq(1).all()
    if named and drop_first:
        assert [(column.name, column.states[-1]) for column in groups] == [(name, "other") for name in raw]


def test_a_group_is_found_by_its_members_names_and_can_be_left_apart():
    raw, frame = shop()
    frame = frame.astype({"plan_plus": float})
    frame.loc[:9, "plan_plus"] = np.nan
    made = planned(frame, columns=["plan", "age"])
    assert made.recipe.names == ["age", "plan"]
    assert made.recipe.variable_of("plan_team") == "plan"
    expected = [None if row < 10 and plan == "plus" else plan for row, plan in enumerate(raw["plan"])]
    assert cells_of(made.table.columns[1]) == expected
    apart = dict.fromkeys(["plan_basic", "plan_plus", "plan_team"], "categorical")
    assert "plan" not in planned(frame, kinds=apart).recipe.names
    assert planned(shop()[1].assign(plan=raw["plan"])).recipe["plan_*"].copy_of == "plan"


def test_flags_that_overlap_or_are_too_rare_to_tell_stay_apart():
    random = np.random.default_rng(0)
    frame = {f"has_{at}": random.random(ROWS) < 0.2 for at in range(6)}
    frame |= {f"fault_{at}": np.arange(ROWS) // 4 == at for at in range(5)}
    assert planned(frame).recipe.names == sorted(frame)


def test_states_from_32_bit_floats_are_spelt_as_typed_and_still_match_a_recipe_with_the_noise():
    frame = pd.DataFrame({"x": np.float32([19.16, 21, 18.5] * 9)})
    assert from_frame(frame).columns[0].states == ("18.5", "19.16", "21")
    noisy = {
        "variables": [{"name": "x", "kind": "categorical", "states": ["18.5", "19.15999984741211", "21"]}]
    }
    assert Recipe.from_dict(noisy).apply(frame).columns[0].values[:3].tolist() == [1, 2, 0]


def test_naming_na_as_missing_ends_the_warning_about_it():
    frame = {"x": ["EU", "NA", "Asia"] * 9}
    assert "'NA' was read as a state" in planned(frame).table.warnings[0]
    made = planned(frame, missing=["NA"])
    assert (made.recipe["x"].states, made.table.warnings) == (("Asia", "EU"), ())


def test_a_group_is_found_among_hundreds_of_rare_flags():
    random = np.random.default_rng(0)
    flags = np.column_stack([random.random((ROWS, 300)) < 0.01, np.eye(5)[random.integers(5, size=ROWS)]])
    variables = planned(pd.DataFrame(flags).add_prefix("f")).recipe.variables
    assert [each.members for each in variables if each.members] == [tuple(f"f{at}" for at in range(300, 305))]
