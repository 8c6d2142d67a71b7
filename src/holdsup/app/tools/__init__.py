"""Every tool, and its place in the menu."""

from holdsup.app.tools.analyse import COMPARE, CONFIRM
from holdsup.app.tools.explain import EXPLAIN, SELECT
from holdsup.app.tools.plan import PLAN, SEARCH
from holdsup.app.tools.replication import ASSESS, SIZE
from holdsup.app.tools.translation import POOL, SIMULATE, TRANSLATE

PAGES = {
    "Plan": [PLAN],
    "Analyse": [COMPARE, CONFIRM],
    "Replication": [ASSESS, SIZE],
    "Translation": [POOL, TRANSLATE, SIMULATE],
    "Explain": [EXPLAIN, SELECT],
}
# A tool that has no page of its own, and runs on the form of another.
COMPANIONS = {PLAN.name: SEARCH}
TOOLS = {tool.name: tool for tools in (*PAGES.values(), COMPANIONS.values()) for tool in tools}
