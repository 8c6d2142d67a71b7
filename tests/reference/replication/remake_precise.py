"""Recomputes, in place and in 30-digit arithmetic, the cells that `source` marks as mpmath's.

Run in this folder: python remake_precise.py. It uses nothing from holdsup.
"""

import csv
from functools import cache
from itertools import count, pairwise, product
from pathlib import Path
from types import SimpleNamespace

from mpmath import betainc, erfinv, exp, findroot, gamma, inf, log, mp, mpf, nan, ncdf, npdf, phi, pi, quad, sqrt


def quantile(p):
    return sqrt(2) * erfinv(2 * p - 1)


def root(function, low, high):
    return findroot(function, (low, high), solver="pegasus", tol=1e-24, maxsteps=200, verify=False)


def one_sided(row):
    return row.level / 2 if row.alternative == "two-sided" else row.level


def oriented(row):
    sign = -1 if row.estimate_o < 0 else 1
    return sign * row.estimate_o / row.se_o, sign * row.estimate_r / row.se_r, (row.se_o / row.se_r) ** 2


def null_tail(z, c):
    """The chance that two null studies have a sceptical z above z, by the trapezoid rule in ln(z_o²/z² - 1)."""
    if z == 0 or c == 0:
        return 4 * ncdf(-z) ** 2
    step, total = min(mpf(0.2), 0.4 / (z * c**0.25)), 0
    for side in (1, -1):
        for place in count(side / 2, side):
            excess = sqrt(c) * exp(place * step)
            term = npdf(z * sqrt(1 + excess)) * ncdf(-z * sqrt(1 + c / excess)) * excess / sqrt(1 + excess)
            total += term
            if term < 1e-22 * total:
                break
    return 2 * z * step * total


@cache
def critical(calibration, alpha, c):
    nominal = -quantile(alpha)
    if calibration == "golden":
        return nominal / sqrt(phi)
    if calibration == "nominal" or c == 0:
        return nominal
    scale = nominal / sqrt(1 + sqrt(c))
    return root(lambda z: log(null_tail(z, c) / (4 * alpha**2)), scale / 2, 2 * scale)


def bound(z_o, c, z):
    """The least replication z that convinces the sceptic whose critical value is z."""
    return z * sqrt(1 + c / (z_o**2 / z**2 - 1)) if z_o > z else inf


def sceptical_p(row):
    z_o, z_r, c = oriented(row)
    total, both = z_o**2 + z_r**2, (z_o * z_r) ** 2
    z = sqrt(2 * both / (total + sqrt(total**2 - 4 * (1 - c) * both))) if both else mpf(0)
    found = {"z_sceptical": z}
    two_sided = {"nominal": 2 * ncdf(-z), "golden": 2 * ncdf(-z * sqrt(phi)), "controlled": sqrt(null_tail(z, c))}
    for name, p in two_sided.items():
        found |= {f"p_{name}_two_sided": p, f"p_{name}": p / 2 if z_r > 0 else 1 - p / 2}
    return found


def sceptical_null_tail(row):
    return {"log_tail": log(null_tail(row.z, row.c))}


def sceptical_level(row):
    z, tails = critical(row.type, one_sided(row), row.c), row.level / one_sided(row)
    return {"nominal_level": tails * ncdf(-z), "type1_error": null_tail(z, row.c) * tails**2 / 4}


def box_p(row):
    z_o, _, _ = oriented(row)
    if z_o > -quantile(one_sided(row)):
        raise ValueError("R gives Box's p for a significant original.")
    return {"p": nan}


def least_level(sceptic, advocate, widest):
    """The sceptical Bayes factor, from the log Bayes factors of each study at a sceptic's relative variance g."""
    if advocate(widest) <= sceptic(widest):
        return exp(sceptic(widest))
    if advocate(0) > 0:
        return nan
    low, high = mpf(0), widest
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if advocate(middle) <= sceptic(middle) else (low, middle)
    return exp(sceptic(low))


def bayes_factors(row):
    z_o, z_r, c = oriented(row)
    truncation, widest = log(ncdf(z_o) / ncdf((z_o + z_r * sqrt(c)) / sqrt(1 + c))), max(z_o**2 - 1, 0)

    def sceptic(g):
        return log(npdf(z_o) / npdf(z_o, 0, sqrt(1 + g)))

    def advocate(g):
        return log(npdf(z_r, 0, sqrt(1 + c * g)) / npdf(z_r, z_o * sqrt(c), sqrt(1 + c)))

    return {
        "bf_sceptical": least_level(sceptic, advocate, widest),
        "bf_sceptical_truncated": least_level(sceptic, lambda g: advocate(g) + truncation, widest),
    }


def bf_smd(row):
    def size(first, second):
        return (first - 1, first) if row.type == "one-sample" else (first + second - 2, 1 / (1 / first + 1 / second))

    def density(t, df, variance):
        return (
            gamma((df + 1) / 2)
            / gamma(df / 2)
            / sqrt(pi * df * variance)
            / (1 + t**2 / variance / df) ** (df / 2 + 0.5)
        )

    (df_o, n_o), (df_r, n_r) = size(row.n1_o, row.n2_o), size(row.n1_r, row.n2_r)
    c, total = n_r / n_o, df_o + df_r + 2
    constant = 2 * gamma(total / 2) / (gamma((df_o + 1) / 2) * gamma(df_r / 2) * sqrt(pi * df_r * (1 + c)))

    def at_angle(angle):
        gap = row.t_r / sqrt(df_r) * mp.sin(angle) - row.t_o * sqrt(c / df_o) * mp.cos(angle)
        return constant * mp.sin(angle) ** df_r * mp.cos(angle) ** df_o / (1 + gap**2 / (1 + c)) ** (total / 2)

    predicted = quad(at_angle, mp.linspace(0, pi / 2, 30))

    def sceptic(g):
        return log(density(row.t_o, df_o, 1) / density(row.t_o, df_o, 1 + g))

    def advocate(g):
        return log(density(row.t_r, df_r, 1 + c * g) / predicted)

    return {
        "bf_replication": exp(advocate(0)),
        "bf_sceptic_vs_advocate": exp(advocate(n_o * row.sceptic_sd**2)),
        "bf_sceptical": least_level(sceptic, advocate, max(row.t_o**2 - 1, 0)),
    }


def small_telescopes_t(row):
    groups = 2 if row.type == "two-sample" else 1

    def below(t, n, effect):
        df, shift = groups * (n - 1), effect * sqrt(n / groups)
        chi = lambda x: x ** (df - 1) * exp(-(x**2) / 2) / (2 ** (df / 2 - 1) * gamma(df / 2))  # noqa: E731
        return quad(lambda x: chi(x) * ncdf(t * x / sqrt(df) - shift), mp.linspace(0, sqrt(df) + 12, 12))

    df = groups * (row.n_o - 1)
    t = root(lambda t: betainc(df / 2, 0.5, 0, df / (df + t**2), regularized=True) - mpf("0.05"), 1.9, 13)
    effect = root(lambda d: 1 - below(t, row.n_o, d) + below(-t, row.n_o, d) - mpf(1) / 3, 0, 5 / sqrt(row.n_o))
    return {"p": below(row.t_r, row.n_r, effect)}


def harmonic_mean(row):
    y, se, w = ([mpf(cell) for cell in str(cells).split(";")] for cells in (row.estimates, row.ses, row.weights))
    z = -quantile(2 ** (len(y) - 2) * (1 - row.conf_level))
    reach = z * sqrt(mp.fdot(w, [one**2 for one in se])) / sum(map(sqrt, w))

    def excess(mean):
        return sum(map(sqrt, w)) / sqrt(sum(a * (s / (b - mean)) ** 2 for a, b, s in zip(w, y, se, strict=True))) - z

    return {
        "lower": root(excess, min(y) - 2 * reach, min(y) - reach / 10**9),
        "upper": root(excess, max(y) + reach / 10**9, max(y) + 2 * reach),
    }


def power_at(row, c, *, either_sign=False):
    z_o, kept = abs(row.z_o), max(0, 1 - (1 + row.h) / row.z_o**2)
    mean, variance = {
        "conditional": ((1 - row.shrinkage) * z_o, 0),
        "predictive": ((1 - row.shrinkage) * z_o, 1 + 2 * row.h),
        "EB": (kept * z_o, kept * (1 + row.h) + row.h),
    }[row.design_prior]
    least = bound(z_o, c, critical(row.method, one_sided(row), c))
    return sum(
        ncdf((sign * mean * sqrt(c) - least) / sqrt(1 + c * variance)) for sign in ((1, -1) if either_sign else (1,))
    )


def power(row):
    return {"power": power_at(row, row.c, either_sign=row.strict == 1)}


def min_relative_effect(row):
    least = bound(abs(row.z_o), row.c, critical(row.method, one_sided(row), row.c))
    return {"d_min": nan if least == inf else least / (abs(row.z_o) * sqrt(row.c))}


def sample_size(row):
    def surplus(log_c):
        return power_at(row, exp(log_c)) - row.power

    for low, high in pairwise(mp.linspace(-14, log(1e10), 75)):
        if surplus(high) >= 0:
            return {"c": exp(root(surplus, low, high))}
    return {"c": nan}


def project_power(row):
    alpha = one_sided(row)
    z, mean = critical(row.type, alpha, row.c), quantile(row.power_o) - quantile(alpha)
    points = [z, *(z + mpf(10) ** -power for power in range(6, 0, -1)), *(z + step for step in range(1, 16, 2))]

    def part(mean_o, mean_r):
        return quad(lambda z_o: npdf(z_o - mean_o) * ncdf(mean_r - min(bound(z_o, row.c, z), 1000)), points)

    signs = (1, -1) if row.alternative == "two-sided" else (1,)
    return {"project_power": sum(part(o * mean, r * mean * sqrt(row.c)) for o, r in product(signs, signs))}


def parsed(cell):
    """As the double that the tests read, since some pairs are sensitive to the last bit."""
    try:
        return mpf(float(cell))
    except ValueError:
        return cell


def remake(outputs):
    """`outputs` is named after its file."""
    path = Path(f"{outputs.__name__}.csv")
    rows = list(csv.DictReader(path.read_text().splitlines()))
    for row in rows:
        origin, _, listed = row["source"].partition(":")
        if origin == "mpmath":
            found = outputs(SimpleNamespace(**{name: parsed(cell) for name, cell in row.items()}))
            for column in listed.split(";") if listed else found:
                row[column] = f"{float(found[column]):.15g}".replace("nan", "NaN")
    path.write_text("".join(",".join(cells) + "\n" for cells in (rows[0], *(row.values() for row in rows))))


if __name__ == "__main__":
    mp.dps = 30
    for outputs in (sceptical_p, sceptical_null_tail, sceptical_level, box_p, bayes_factors, bf_smd):
        remake(outputs)
    for outputs in (small_telescopes_t, harmonic_mean, power, min_relative_effect, sample_size, project_power):
        remake(outputs)
