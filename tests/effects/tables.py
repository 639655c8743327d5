"""Tables with a known effect."""

import numpy as np
import pandas as pd


def logistic(logit):
    return 1 / (1 + np.exp(-logit))


def ward(rows=30_000, seed=0):
    """The old get the drug and die more often, so it seems to harm. Gives the true change in the risk too."""
    random = np.random.default_rng(seed)
    age = random.normal(65, 10, rows).round(1)
    drug, risk = random.random(rows) < logistic((age - 65) / 8), (age - 65) / 9 - 2.2
    died = random.random(rows) < logistic(risk - 0.35 * drug)
    table = pd.DataFrame(
        {"age": age, "drug": np.where(drug, "yes", "no"), "died": np.where(died, "yes", "no")}
    )
    return table, np.mean(logistic(risk - 0.35) - logistic(risk))


def shop(rows=8000, seed=0):
    """Prices follow demand, so they seem to raise sales. Each unit of price costs 3 sales."""
    demand, tweak, noise = np.random.default_rng(seed).normal(size=(3, rows))
    price = 50 + 3 * demand + tweak
    return pd.DataFrame(
        {"demand": demand, "price": price, "sales": 400 + 25 * demand - 3 * price + 4 * noise}
    )


def trial(rows=400, seed=0):
    """A fair coin picks the arm, which adds 0.1 to the score: too little for a link."""
    random = np.random.default_rng(seed)
    arm = random.integers(2, size=rows)
    return pd.DataFrame(
        {"arm": arm, "age": random.normal(size=rows), "score": 0.1 * arm + random.normal(size=rows)}
    )


def in_order(table):
    return {"tiers": [[name] for name in table]}
