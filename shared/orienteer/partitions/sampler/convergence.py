"""Whether the chains agree: split R-hat and the effective number of draws."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

AGREED_R_HAT = 1.1


def trace_figures(name: str, trace: NDArray[Any]) -> dict[str, Any]:
    """For a [chain, draw] trace. R-hat is None where each chain stays on a value of its own."""
    length = trace.shape[1] // 2
    halves = np.concatenate([trace[:, :length], trace[:, -length:]]).astype(float)
    noise = (1e-9 * max(1, np.abs(halves).max())) ** 2
    within = halves.var(axis=1, ddof=1).mean()
    pooled = within * (length - 1) / length + halves.mean(axis=1).var(ddof=1)
    if pooled <= noise:
        return {"name": name, "r_hat": 1.0, "effective_draws": float(halves.size)}
    correlations = np.array(
        [
            1 - np.mean((halves[:, lag:] - halves[:, : length - lag]) ** 2) / (2 * pooled)
            for lag in range(length)
        ]
    )
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    time = 2 * pairs[np.logical_and.accumulate(pairs > 0)].sum() - 1
    return {
        "name": name,
        "r_hat": round(float(np.sqrt(pooled / within)), 3) if within > noise else None,
        "effective_draws": round(halves.size / max(1, float(time)), 1),
    }
