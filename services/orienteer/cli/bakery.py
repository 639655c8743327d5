"""The bundled example: why does a bread plant reject loaves? Generated data, and a simulated expert."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DESCRIPTIONS = {
    "season": "The time of year when the batch was baked.",
    "shift": "The crew on duty, by a rota fixed months ahead.",
    "flour_supplier": "The mill that delivered the flour.",
    "humidity": "How damp the air in the bakehouse was.",
    "flour_protein": "Protein in the flour, as tested on delivery.",
    "mixing_time": "How long the dough was mixed. Bakers set it after reading the flour's test sheet.",
    "dough_temperature": "The dough's temperature as it left the mixer.",
    "proofing_time": "How long the crew left the dough to rise.",
    "oven_temperature": "The temperature that the crew set on the oven.",
    "loaf_volume": "How well the baked loaves had risen.",
    "crust": "The colour of the baked crust.",
    "rejected": "Whether the final inspection threw the batch out.",
}

EXPERT = "simulated baker"
KNOWLEDGE: dict[str, Any] = {
    "statements": [
        {"from": "shift", "to": "oven_temperature", "probability": 0.9, "expert": EXPERT},
        {"from": "proofing_time", "to": "loaf_volume", "probability": 0.9, "expert": EXPERT},
        {"from": "crust", "to": "rejected", "probability": 0.95, "expert": EXPERT},
        # Wrong: it is the mixer that warms the dough.
        {"from": "dough_temperature", "to": "mixing_time", "probability": 0.7, "expert": EXPERT},
        # Wrong: the night crew loses more batches, but only through its proofing and its oven.
        {"from": "shift", "to": "rejected", "probability": 0.9, "existence": 0.7, "expert": EXPERT},
    ]
}


def batches(rows: int = 2000, seed: int = 0) -> pd.DataFrame:
    """One row a batch. Each line below is one true mechanism of the plant."""
    random = np.random.default_rng(seed)

    def level(drive: NDArray[Any] | float, *cuts: float) -> NDArray[np.intp]:
        return np.digitize(drive + random.normal(size=rows), cuts)

    season, shift, supplier = level(0, 0), level(0, 0.2), level(0, -0.4, 0.5)
    humidity = level(1.6 * season, 0.8)
    protein = level(1.1 * supplier, 1.1)
    mixing = level(1.6 * protein, 0.1, 1.5)
    dough = level(1.0 * mixing + 1.4 * season, 1.0, 2.4)
    proofing = level(-1.4 * shift, -1.2, 0.2)
    oven = level(1.4 * shift, 0.9)
    volume = level(1.3 * protein + 0.9 * dough + 1.0 * proofing, 1.6)
    crust = level(1.7 * oven - 1.2 * humidity, -1.3, 1.3)
    rejected = level(2.0 * (volume == 0) + 2.2 * (crust == 2) + 1.2 * (crust == 0), 2.0)

    columns = {
        "season": (season, ["winter", "summer"]),
        "shift": (shift, ["day", "night"]),
        "flour_supplier": (supplier, ["mill A", "mill B", "mill C"]),
        "humidity": (humidity, ["dry", "damp"]),
        "flour_protein": (protein, ["low", "high"]),
        "mixing_time": (mixing, ["short", "medium", "long"]),
        "dough_temperature": (dough, ["cool", "mild", "warm"]),
        "proofing_time": (proofing, ["short", "normal", "long"]),
        "oven_temperature": (oven, ["standard", "raised"]),
        "loaf_volume": (volume, ["flat", "full"]),
        "crust": (crust, ["pale", "golden", "burnt"]),
        "rejected": (rejected, ["no", "yes"]),
    }
    return pd.DataFrame({name: np.array(states)[codes] for name, (codes, states) in columns.items()})
