"""How often the default tests of pool and explain reject a true null at 5%. Prints a Markdown table."""

import numpy as np

import holdsup

REPS = 2_000


def three_levels(rng, papers):
    paper = np.repeat(np.arange(papers), rng.integers(1, 6, papers))
    v = rng.uniform(0.1, 0.4, len(paper))
    y = 0.5 * rng.normal(size=papers)[paper] + rng.normal(size=len(paper)) * np.sqrt(v + 0.05)
    return holdsup.pool({"estimate": y, "variance": v, "paper": paper}).p, np.nan


def regression(rng, rows, heterogeneity, scale):
    v, x = 0.05 * np.exp(0.7 * rng.normal(size=rows)), rng.normal(size=rows)
    y = rng.normal(size=rows) * np.sqrt(v + 0.05 if heterogeneity == "additive" else 2 * v)
    model = holdsup.explain(
        {"estimate": y, "variance": v, "x": x}, location="x", scale=scale, heterogeneity=heterogeneity
    )
    return model.slopes.p[1], model.likelihood_ratios(model.scale)[0]["p"] if scale else np.nan


def report(name, analysis, sizes, *options):
    rng = np.random.default_rng(1)
    p = np.array([[analysis(rng, size, *options) for _ in range(REPS)] for size in sizes])
    location, scale = (
        "" if np.isnan(part).all() else ", ".join(f"{rate:.1%}" for rate in (part < 0.05).mean(axis=0)) for part in p.T
    )
    print(f"| {name} | {', '.join(map(str, sizes))} | {location} | {scale} |")


if __name__ == "__main__":
    print("| Model | Papers or rows | Mean or location slope | Scale slope, by likelihood ratio |\n|---|---|---|---|")
    report("Three levels", three_levels, (3, 5, 10))
    for kind in ("additive", "multiplicative"):
        report(kind.capitalize(), regression, (15, 40, 87), kind, None)
        report(f"{kind.capitalize()}, one scale term", regression, (15, 40, 87), kind, "x")
