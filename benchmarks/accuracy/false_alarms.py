"""How often `compare` calls two equally good systems different, in simulation.

python -m accuracy.false_alarms
"""

import numpy as np
from measuring import percent, store

from laminer.analysis.comparison import bootstrap_interval

TRIALS = 2000


def differs(generator: np.random.Generator, n_documents: int, advantage: float = 0) -> bool:
    """One trial. Each system's mistakes come in clusters within documents."""
    gold = 1 + generator.poisson(generator.gamma(2, 8, n_documents))
    skills = generator.beta(16, 3, (2, n_documents)) - np.array([[advantage], [0]])
    right = generator.binomial(gold, skills.clip(0, 1))
    predicted = right + generator.binomial(gold - right, 0.7)
    counts = np.stack([2 * right, predicted + gold], axis=2).swapaxes(0, 1)
    low, high = bootstrap_interval(counts, resamples=500)
    return not low <= 0 <= high


if __name__ == "__main__":
    seeded = np.random.default_rng(0)
    rates = {n: percent(np.mean([differs(seeded, n) for _ in range(TRIALS)])) for n in (10, 100)}
    store("false_alarms", {"trials": TRIALS, "percent_by_documents": rates})
