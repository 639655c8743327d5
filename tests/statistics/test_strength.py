import numpy as np
import pandas as pd
import pytest

from orienteer.statistics.strength import link_strengths
from orienteer.tables import from_frame


def strengths(effect, **causes):
    columns = from_frame(pd.DataFrame(causes | {"effect": effect})).columns
    return link_strengths(columns, [(at, len(causes)) for at in range(len(causes))])


def test_a_sign_is_that_of_the_link_and_not_of_the_plain_correlation():
    demand, tweak, noise = np.random.default_rng(0).normal(size=(3, 4000))
    price = 2 * demand + tweak
    sales = 6 * demand - price + noise
    assert np.corrcoef(price, sales)[0, 1] > 0.5
    by_demand, by_price = strengths(sales, demand=demand, price=price)
    assert (by_demand.sign, by_price.sign) == (1, -1)
    assert by_price.size == pytest.approx(np.sqrt(1 / 2), abs=0.04)


def test_a_u_and_states_with_no_order_have_a_strength_and_no_sign():
    random = np.random.default_rng(0)
    heat, shop = random.normal(size=2000), random.choice(["p", "q", "r"], 2000)
    member = random.random(2000) < 0.5
    found = strengths(heat**2 + 2 * (shop == "q") - member, heat=heat, shop=shop, member=member)
    assert [link.sign for link in found] == [None, None, -1]
    assert min(link.size for link in found) > 0.5


def test_a_wild_cell_leaves_the_sign():
    heat, noise = np.random.default_rng(0).normal(size=(2, 1000))
    alarm = heat + noise > 0
    heat[np.flatnonzero(~alarm)[1]] = 9999
    [link] = strengths(alarm, heat=heat)
    assert link.sign == 1
    assert 0.5 < link.size < 0.65
