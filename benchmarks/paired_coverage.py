"""How often the 95 % intervals of a paired sweep hold the true value, on synthetic data.

python benchmarks/paired_coverage.py
"""

import numpy as np
from scipy import stats

from slip_control.trials.statistics import dependent_interval, paired_interval

REPEATS = 2000


def share_coverage(pairs):
    """Exact, over a grid of the chances that only the level, or only the reference, succeeds."""
    counts = np.array(
        [(a, b, pairs - a - b) for a in range(pairs + 1) for b in range(pairs + 1 - a)]
    )
    limits = np.array(
        [paired_interval("share", np.repeat([1, 0, 0], n), np.repeat([0, 1, 0], n)) for n in counts]
    )
    found = []
    for gain, loss in ((a / 20, b / 20) for a in range(21) for b in range(21 - a)):
        holds = (limits[:, 1] <= gain - loss + 1e-9) & (gain - loss - 1e-9 <= limits[:, 2])
        chances = [gain, loss, max(1 - gain - loss, 0)]
        found.append(stats.multinomial.pmf(counts[holds], pairs, chances).sum())
    return min(found), np.mean(found)


def draw(rng, pairs, dropped):
    """A skewed measure that a seed moves far more than the level does; some trials are infinite."""
    seeds = rng.lognormal(0, 1, pairs)
    values = seeds * rng.lognormal([[0.3], [0.0]], 0.2, (2, pairs))
    return np.where(rng.random((2, pairs)) < [[dropped], [dropped / 2]], np.inf, values)


def main():
    rng = np.random.default_rng(0)
    for pairs in (5, 10, 30):
        print(f"shares, {pairs} pairs: least and mean coverage", np.round(share_coverage(pairs), 3))
    for dropped in (0.0, 0.2):
        many = draw(rng, 1_000_000, dropped)
        true = paired_interval("median", *many[:, :400_000]).estimate, np.median(many)
        for pairs in (10, 30):
            held = np.zeros(2)
            for _ in range(REPEATS):
                values = draw(rng, pairs, dropped)
                found = (
                    paired_interval("median", *values),
                    dependent_interval("median", values.ravel(), pairs),
                )
                held += [one.low <= x <= one.high for one, x in zip(found, true, strict=True)]
            print(
                f"medians, {pairs} pairs, {dropped:.0%} infinite: paired and pooled", held / REPEATS
            )


if __name__ == "__main__":
    main()
