"""Recomputes, in place, the posteriors and the critical values by SciPy's quadrature and distributions.

Run in this folder: python remake_quadrature.py. It uses nothing from holdsup.
"""

import numpy as np
import pandas as pd
from scipy import integrate, optimize, special, stats


def difference(animals):
    """Treated less control, its pooled standard error, and the degrees of freedom."""
    treated, control = (animals.value[(animals.group != "control") == chosen] for chosen in (True, False))
    test, estimate = stats.ttest_ind(treated, control), treated.mean() - control.mean()
    squares = sum(((group - group.mean()) ** 2).sum() for group in (treated, control))
    return estimate, np.sqrt(squares / test.df * (1 / len(treated) + 1 / len(control))), test.df


def student(x, df, centre, scale):
    return (1 + ((x - centre) / scale) ** 2 / df) ** (-(df + 1) / 2) / (scale * np.sqrt(df) * special.beta(0.5, df / 2))


def posterior(row):
    animals, omega = pd.read_csv(f"two_stage/{row.data}.csv"), float(row.omega)
    (d1, se1, df1), (d2, se2, df) = (difference(animals[animals.stage == stage]) for stage in (1, 2))
    # A flat prior on σ costs one degree of freedom.
    scale2, df2 = se2 * np.sqrt(df / (df - 1)), df - 1

    def integral(function, end=np.inf, vague=1 - omega):
        """Of function × prior × likelihood up to `end`, over an angle so that heavy tails have a finite range."""

        def at(angle):
            x = se1 * np.tan(angle)
            prior = omega * student(x, df1, d1, se1) + vague * student(x, 3, 0, se1)
            return function(x) * prior * student(x, df2, d2, scale2) / np.cos(angle) ** 2

        ends, peaks = (-np.pi / 2, np.arctan(end / se1)), np.arctan([0, d1 / se1, d2 / se1])
        return integrate.quad(at, *ends, points=peaks[peaks < ends[1]], epsabs=0, epsrel=1e-12, limit=500)[0]

    total = integral(np.ones_like)
    mean, reach = integral(lambda x: x) / total, abs(d1) + abs(d2) + 50 * se1

    def quantile(share):
        return optimize.brentq(lambda x: integral(np.ones_like, x) / total - share, -reach, reach, xtol=1e-13 * se1)

    return {
        "d1": d1,
        "se1": se1,
        "df1": df1,
        "d2": d2,
        "scale2": scale2,
        "df2": df2,
        "mean": mean,
        "sd": np.sqrt(integral(lambda x: (x - mean) ** 2) / total),
        "lower": quantile(0.025),
        "upper": quantile(0.975),
        "p_positive": 1 - integral(np.ones_like, 0) / total,
        "weight": integral(np.ones_like, vague=0) / total,
    }


def critical(row):
    """Tukey's value for all pairs. Against a control, comparisons are independent given its mean and the SD."""
    n = pd.read_csv(f"groups/{row.data}.csv").groupby("group", sort=False).size().to_numpy()
    df = n.sum() - len(n)
    if row.family == "pairwise":
        return {"critical_95": stats.studentized_range.ppf(0.95, len(n), df) / np.sqrt(2)}
    shared = np.sqrt(n[1:] / (n[1:] + n[0]))[:, None]
    control, weights = special.roots_hermitenorm(200)

    def covered(margin):
        high, low = (special.ndtr((end - shared * control) / np.sqrt(1 - shared**2)) for end in (margin, -margin))
        return (high - low).prod(axis=0) @ weights / weights.sum()

    def coverage(c):
        return stats.chi(df, scale=df**-0.5).expect(lambda sd: covered(c * sd), epsabs=1e-12, epsrel=1e-12)

    return {"critical_95": optimize.brentq(lambda c: coverage(c) - 0.95, 2, 4, xtol=1e-11)}


if __name__ == "__main__":
    for name, outputs in (("posterior.csv", posterior), ("posterior_edges.csv", posterior), ("critical.csv", critical)):
        table = pd.read_csv(name, dtype=str)
        found = pd.DataFrame(map(outputs, table.itertuples()))
        table[found.columns] = found.map("{:.12g}".format)
        table.to_csv(name, index=False)
