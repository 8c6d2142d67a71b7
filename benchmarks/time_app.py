"""The web app in Chromium: from a change of input to the new finding on screen, by the browser's own clock."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import HERE, record

import holdsup

sys.path.insert(0, str(HERE.parent / "tests"))
from app_support import CHROMIUM, Visitor, chromium, served

# From the last input or click to the first frame that holds a new finding. The pause after typing is included.
STOPWATCH = """
for (const event of ["input", "click"]) {
  addEventListener(event, () => { window.started = performance.now(); window.seconds = null; }, true);
}
new MutationObserver((changes) => {
  if (!changes.some(({ target, addedNodes }) => target.dataset?.part === "finding" && addedNodes.length)) return;
  requestAnimationFrame(() => { window.seconds = (performance.now() - window.started) / 1000; });
}).observe(document, { childList: true, subtree: true });
"""


def seconds_of(visitor):
    while (seconds := visitor.page.evaluate("window.seconds")) is None:
        assert visitor.result.get_attribute("data-state") != "error", visitor.result.inner_text()
        time.sleep(0.05)
    return seconds


def peak_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status")
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024 if status.exists() else None


def as_csv(**columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    return "\n".join([",".join(columns), *rows]).encode()


def made_up(tool, rows):
    rng = np.random.default_rng(rows)
    index, se = np.arange(rows), rng.uniform(0.1, 0.4, rows).round(3)
    first, second = rng.normal(0.6, 0.3, (2, rows)).round(3)
    if tool == "compare":
        return as_csv(group=[f"g{row % max(3, round(rows**0.5))}" for row in index], value=first)
    if tool == "confirm":
        stage = 1 + (index >= rows * 2 // 3)
        return as_csv(stage=stage, group=[f"g{row % (4 // at)}" for row, at in enumerate(stage)], value=first)
    if tool in ("pool", "translate"):
        return as_csv(estimate=first, se=se, species=np.where(index % 3, "rat", "human"))
    covariates = {f"x{number}": rng.normal(size=rows).round(3) for number in range(10)}
    return as_csv(estimate_o=first, se_o=se, estimate_r=second, se_r=se[::-1], **covariates)


ROWS = {
    "compare": (18, 120, 1200),
    "confirm": (24, 120, 1200),
    "assess": (2, 100, 1000),
    "pool": (5, 100, 1000),
    "translate": (6, 60, 600),
    "explain": (20, 100, 1000),
    "select": (20, 100, 1000),
}
SETTINGS = {
    "confirm": {"Control group": "g0"},
    "translate": {"Benefit means": "higher"},
    "explain": {"The effect depends on": "se_o + x1", "The heterogeneity depends on": "x2"},
    "select": {"Candidates": " + ".join(f"x{number}" for number in range(10))},
}


def time_lights(visitor, case, groups, server, target):
    visitor.fill({"Groups": groups}).wait()
    times = []
    for n in range(8, 15):
        visitor.fill({"Animals per group": n})
        times.append(seconds_of(visitor))
    for which, seconds in (("median", statistics.median(times)), ("slowest", max(times))):
        label = f"Input to lights, {groups} groups{case}, {which} of {len(times)}"
        record(label, "app", seconds, megabytes=peak_megabytes(server), target=target)


def time_crowd(arrive, server):
    crowd = [arrive().wait().fill({"Groups": 6 + 2 * place}) for place in range(10)]
    for visitor in crowd:
        visitor.wait()
    # Each page changes its own input at the same moment.
    change = """([at, n]) => void setTimeout(() => {
        const input = document.querySelector("#plan-form [name=n]");
        input.value = n;
        input.dispatchEvent(new Event("input", { bubbles: true }));
    }, at - Date.now())"""
    moment = time.time() + 3
    for place, visitor in enumerate(crowd):
        visitor.page.evaluate(change, [moment * 1000, 13 + place])
    time.sleep(max(0, moment + 0.5 - time.time()))
    slowest = max(map(seconds_of, crowd))
    for place, visitor in enumerate(crowd):
        expected = holdsup.plan(groups=6 + 2 * place, n=13 + place, effect=1.4)
        assert visitor.lead() == expected.finding()[0].text
        assert visitor.download("CSV")[1] == expected.render("csv")
        visitor.page.close()
    case = "Ten visitors at once, 6 to 24 groups, the slowest"
    record(case, "app", slowest, megabytes=peak_megabytes(server), target="each equal to the library's: yes")


def time_tools(visitor, server):
    def note(case):
        record(case, "app", seconds_of(visitor), megabytes=peak_megabytes(server))

    for groups in (3, 10, 24):
        visitor.go("plan").fill({"Groups": groups}).wait().press("Find the smallest design")
        note(f"search, {groups} groups")
    for tool, sizes in ROWS.items():
        visitor.go(tool).upload("first.csv", made_up(tool, sizes[0]))
        visitor.fill(SETTINGS.get(tool, {}))
        for rows in sizes:
            visitor.upload(f"{rows}.csv", made_up(tool, rows))
            if tool == "select":
                visitor.press("Rank the models")
            note(f"{tool}, upload of {rows:,} rows")
    visitor.go("size").wait().fill({"Shrinkage": 0.25})
    note("size")
    for reps in (10_000, 100_000, 1_000_000):
        visitor.go("simulate").fill({"Repetitions": reps}).press("Run the simulation")
        note(f"simulate, 24 scenarios × {reps:,}")


def run():
    if CHROMIUM is None:
        print("Skipped: chromium is not on PATH.")
        return
    with tempfile.TemporaryDirectory() as folder, served(Path(folder) / "log") as server, chromium() as browser:
        server.wait_until(warm=True)

        def arrive():
            # A window each, since Chromium paints a tab behind another only now and then.
            context = browser.new_context(viewport={"width": 1366, "height": 768})
            context.add_init_script(STOPWATCH)
            return Visitor(context, server.address)

        visitor = arrive()
        time_lights(visitor, "", 10, server, "1 s")
        time_lights(visitor, "", 24, server, "2 s")
        busy = arrive().fill({"Groups": 100, "Repetitions": 10_000_000})
        time_lights(visitor, ", beside another visitor's long run", 10, server, "")
        assert busy.result.get_attribute("data-state") == "working"
        busy.page.close()
        time_crowd(arrive, server)
        time_tools(visitor, server)
