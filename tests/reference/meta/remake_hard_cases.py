"""Recomputes in place, in 90-digit arithmetic, the answers to the constant-τ² problems of hard_cases.json.

Run in this folder: python remake_hard_cases.py. It uses nothing from holdsup.
"""

import json
from itertools import pairwise
from pathlib import Path

from mpmath import det, fdot, inverse, log, matrix, mp, mpf, pi, sqrt


def at(tau2, y, v, x):
    """The restricted log-likelihood, twice its slope, the coefficients and their standard errors. `x` lists columns."""
    w, rows = [1 / (variance + tau2) for variance in v], list(zip(*x, strict=True))
    weighted = [[a * b for a, b in zip(w, column, strict=True)] for column in x]
    covariance = inverse(matrix([[fdot(a, b) for b in x] for a in weighted]))
    coefficients = list(covariance * matrix([fdot(column, y) for column in weighted]))
    residuals = [value - fdot(row, coefficients) for value, row in zip(y, rows, strict=True)]
    squares = [residual**2 for residual in residuals]
    trace = sum(w) - sum(covariance[i, j] * fdot(a, b) for i, a in enumerate(weighted) for j, b in enumerate(weighted))
    log_ratio = -log(det(covariance) * det(matrix([[fdot(a, b) for b in x] for a in x])))
    deviance = (len(y) - len(x)) * log(2 * pi) - sum(map(log, w)) + log_ratio + fdot(w, squares)
    errors = [sqrt(covariance[i, i]) for i in range(len(x))]
    return -deviance / 2, fdot([weight**2 for weight in w], squares) - trace, coefficients, errors


def maxima(case, covariates):
    """Every local maximum, the highest first, from the changes of sign of the slope on a geometric grid."""
    y, v = [mpf(value) for value in case["estimate"]], [mpf(se) ** 2 for se in case["se"]]
    problem = y, v, [[mpf(1)] * len(y), *([mpf(value) for value in column] for column in covariates)]
    grid = [mpf(0), min(v) / 1000]
    while grid[-1] < 10 * (max(v) + (max(y) - min(y)) ** 2):
        grid.append(grid[-1] * 1.1)
    slopes = [(tau2, at(tau2, *problem)[1]) for tau2 in grid]
    peaks = [mpf(0)] if slopes[0][1] <= 0 else []
    for (low, rising), (high, falling) in pairwise(slopes):
        if rising > 0 >= falling:
            for _ in range(60):
                middle = (low + high) / 2
                low, high = (middle, high) if at(middle, *problem)[1] > 0 else (low, middle)
            peaks.append(low)
    found = []
    for tau2 in peaks:
        loglik, _, coefficients, errors = at(tau2, *problem)
        found.append({"tau2": tau2, "coef": coefficients, "coef_se": errors, "loglik": loglik})
    return sorted(found, key=lambda peak: -peak["loglik"])


if __name__ == "__main__":
    mp.dps = 90
    path = Path("hard_cases.json")
    cases = json.loads(path.read_text())
    for case in cases["intercept_only"]:
        best, *others = maxima(case, [])
        case |= {"tau2": best["tau2"], "mu": best["coef"][0], "se_mu": best["coef_se"][0], "loglik": best["loglik"]}
        case["other_maxima"] = [{"tau2": other["tau2"], "loglik": other["loglik"]} for other in others]
    for case in cases["moderators"]:
        case |= maxima(case, case["moderators"][:1] if "rank_deficient" in case else case["moderators"])[0]
    lines = {key: ",\n".join(json.dumps(case, default=float) for case in group) for key, group in cases.items()}
    path.write_text("{\n" + ",\n".join(f'"{key}": [\n{text}\n]' for key, text in lines.items()) + "\n}\n")
