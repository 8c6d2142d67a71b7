"""Runs each page's example at start-up, so that visitors do not wait for imports and compilation."""

import threading
from functools import partial

from holdsup.app.call import Call
from holdsup.app.form import Form
from holdsup.app.limits import Limits
from holdsup.app.preview import Preview
from holdsup.app.tools import PLAN, TOOLS
from holdsup.app.visit import log
from holdsup.app.workers import Run, Workers

# These reach the kernels that the first page's example does not.
_OTHER_PLANS = ({"distribution": "lognormal"}, {"every_adjustment": "yes"})


async def warm_up(workers: Workers, limits: Limits) -> None:
    forms = [Form(tool, {**tool.start, "reps": "200"}) for tool in TOOLS.values() if tool.name != "search"]
    forms += [Form(PLAN, {**PLAN.start, "reps": "200", "max_reps": "200", **other}) for other in _OTHER_PLANS]
    for position, form in enumerate(forms):
        try:
            await workers.run(Run(threading.Semaphore()), partial(_rehearse, form, limits, draw=position == 0))
        except Exception as error:  # the page will then be slow the first time, or say what is wrong
            log.warning("Could not warm up %s: %s", form.tool.name, error)


def _rehearse(form: Form, limits: Limits, *, draw: bool) -> None:
    result = Call.of(form, Preview(), limits).run()
    result.blocks()
    if draw:
        result.render("svg")
