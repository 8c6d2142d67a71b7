"""The app as visitors meet it, in Chromium, against one server."""

import io
import json
import os
import re
import shlex
import tomllib
from pathlib import Path

import pytest
from app_support import CHROMIUM, Visitor, chromium, served
from docx import Document
from openpyxl import Workbook
from playwright.sync_api import expect
from pypdf import PdfReader
from support import command
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import holdsup
from holdsup.app.tools import PAGES

pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH; install Debian's package chromium"),
    pytest.mark.xdist_group("app"),
]

SCRIPT = "<script>alert(1)</script>"
MOST_REPS = 1_000_000_000
PAGE_TOOLS = [tool for tools in PAGES.values() for tool in tools]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def server(folder):
    (folder / "temporary").mkdir()
    limits = ("--max-upload-mb", 0.1, "--max-reps", MOST_REPS, "--max-visitors", 3)
    with served(folder / "log", *limits, env=os.environ | {"TMPDIR": str(folder / "temporary")}) as running:
        running.wait_until(warm=True)
        yield running
    _address, *logged = (folder / "log").read_text().splitlines()
    assert [line for line in logged if not line.startswith("Compiling")] == []


@pytest.fixture(scope="module")
def context():
    with chromium() as browser:
        yield browser.new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture
def visit(server, context):
    visitors = []

    def arrive(tool="plan"):
        visitors.append(Visitor(context, server.address, tool))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.page.close()
    server.wait_until(visitors=0, runs=0)
    assert [mishap for visitor in visitors for mishap in visitor.mishaps] == []


@pytest.fixture
def repeat(capsys, tmp_path, monkeypatch):
    """Runs the command that a result shows on the files that it offers, and checks that the tables agree."""
    monkeypatch.chdir(tmp_path)

    def check(visitor, panel=None):
        panel = panel or visitor.result
        _, table = visitor.download("CSV", panel)
        for label in panel.get_by_role("group", name="It repeats").get_by_role("link").all_text_contents():
            name, content = visitor.download(label, panel)
            Path(name).write_bytes(content)
        words = shlex.split(panel.locator(".command pre").text_content())
        status, printed, complaint = command(capsys, *words[1:], "--format", "csv")
        assert status == 0, complaint
        assert table.decode() == printed
        return words

    return check


def lights(visitor):
    return visitor.wait().result.locator(".lights b").all_text_contents()


def verdicts(groups):
    return holdsup.plan(groups=groups, n=12, effect=1.4).to_frame().verdict.dropna().tolist()


def start_endless_plan(visitor):
    visitor.wait().fill({"Repetitions": MOST_REPS})
    expect(visitor.result.get_by_role("progressbar")).to_be_visible()


def test_every_page_gives_the_command_lines_numbers_and_fits_both_widths(visit, repeat):
    visitor = visit()
    for tool in PAGE_TOOLS:
        visitor.go(tool.name)
        assert repeat(visitor)[:2] == ["holdsup", tool.name]
        plot = visitor.result.locator(".plot img").first
        plot.evaluate("image => image.scrollIntoView()")
        expect(plot).to_be_visible()
        assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
        for width in (390, 1366):
            visitor.page.set_viewport_size({"width": width, "height": 768})
            assert visitor.page.evaluate("document.documentElement.scrollWidth") <= width, tool.name
    unnamed = """() => [...document.querySelectorAll("input, select, textarea")]
        .filter(control => !control.labels.length && !control.ariaLabel).map(control => control.outerHTML)"""
    assert visitor.page.evaluate(unnamed) == []


def test_plan_opens_on_a_result_and_follows_the_keyboard(visit, capsys):
    visitor = visit()
    assert lights(visitor) == verdicts(groups=10)
    expect(visitor.result.locator(".lights")).to_be_in_viewport(ratio=1)
    expect(visitor.result.locator(".lights")).to_contain_text("power")
    assert "`holdsup search`" not in visitor.result.inner_text()

    groups, keyboard = visitor.field("Groups"), visitor.page.keyboard
    for _ in range(15):
        keyboard.press("Tab")
        if groups.evaluate("control => control === document.activeElement"):
            break
    keyboard.type("24")
    keyboard.press("Tab")
    keyboard.type("9")
    visitor.fill({"Seed": 7})
    expected = command(capsys, "plan", "--groups", 24, "--n", 9, "--effect", 1.4, "--seed", 7, "--format", "csv")[1]
    assert visitor.download("CSV") == ("plan.csv", expected.encode())


def test_reports_and_the_design_file_hold_the_form(visit):
    visitor = visit().fill({"Groups": f"vehicle, {SCRIPT}, high", "Title": "Paw & <b>tail</b>", "Species": "Rat"})
    visitor.fill({"Repetitions": 1000})
    assert SCRIPT in visitor.wait().result.inner_text()
    name, pdf = visitor.download("PDF")
    assert name == "plan.pdf"
    assert "Paw & <b>tail</b>" in PdfReader(io.BytesIO(pdf)).pages[0].extract_text()
    assert visitor.lead() in [each.text for each in Document(io.BytesIO(visitor.download("Word")[1])).paragraphs]
    assert visitor.download("Download the plot lights as PNG")[1].startswith(b"\x89PNG")

    name, saved = visitor.download("Save the design file")
    other = visit().wait()
    other.field("Load a design file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": saved})
    expect(other.field("Species")).to_have_value("Rat")
    assert other.download("CSV") == visitor.download("CSV")


def test_an_application_loads_whole_and_a_wrong_file_changes_nothing(visit):
    visitor = visit().wait().fill({"Example designs": "application.toml"})
    expect(visitor.result).to_contain_text("this application asks for")
    original = tomllib.loads(holdsup.example("application").read_text(encoding="utf-8"))
    assert tomllib.loads(visitor.download("Save the design file")[1].decode()) == original

    visitor.field("Load a design file").set_input_files(holdsup.example("scenario"))
    expect(visitor.view.locator(".loader .error")).to_contain_text("scenario.toml: unknown key")
    assert "this application asks for" in visitor.lead()


def test_the_smallest_design_can_be_taken_over(visit, repeat):
    visitor = visit().fill({"Groups": 4, "Repetitions": "2,000"}).wait()
    visitor.press("Find the smallest design")
    found = visitor.page.locator("#search-result")
    assert repeat(visitor, found) == ["holdsup", "search", "design.toml"]
    best = holdsup.search(groups=4, effect=1.4, reps=2000)
    expect(found).to_contain_text(best.finding()[0].text)

    visitor.press("Use this design")
    expect(found).to_be_hidden()
    assert tomllib.loads(visitor.download("Save the design file")[1].decode()) == tomllib.loads(best.design_file())
    assert visitor.lead().startswith("Green")


def test_bad_input_gets_the_librarys_message_beside_it_and_is_kept(visit):
    visitor = visit().wait().fill({"Groups": "a, b, c", "Control group": "d"}).wait("error")
    with pytest.raises(holdsup.InputError) as raised:
        holdsup.plan(groups=["a", "b", "c"], n=12, control="d")
    control = visitor.field("Control group")
    expect(control).to_have_value("d")
    expect(control).to_have_attribute("aria-invalid", "true")
    expect(visitor.view.locator("[data-field=control] .error")).to_have_text(str(raised.value))
    assert visitor.result.locator(".lights, a[download]").count() == 0

    visitor.fill({"Control group": "a"}).wait()
    assert visitor.view.locator(".error:visible").count() == 0


def test_a_stale_result_is_neither_offered_nor_served(visit):
    visitor = visit("select")
    link = visitor.wait().result.get_by_role("link", name="CSV", exact=True)
    address = visitor.address + link.get_attribute("href")
    assert visitor.page.request.get(address).ok

    visitor.press("citations")
    expect(visitor.field("Candidates")).to_have_value("blinded + species + n_authors + citations")
    expect(visitor.result.get_by_role("status")).to_contain_text("Out of date")
    expect(visitor.result.locator(".answer")).to_have_attribute("inert", "")
    visitor.field("Candidates").press("Enter")
    assert "16 models" in visitor.lead()
    assert visitor.page.request.get(address).status == 404


def test_an_uploaded_workbook_with_its_own_names(visit, repeat, folder):
    book = Workbook()
    book.active.append(["mouse", "Treatment", "Weight (g)"])
    book.create_sheet("old").append(["group", "value"])
    for row in range(12):
        book.active.append([f"m{row}", ("sham", SCRIPT)[row % 2], 20 + row % 2 * 3 + row % 5 / 3])
    book.save(content := io.BytesIO())

    visitor = visit("compare").wait()
    visitor.upload("-my mice's.xlsx", content.getvalue())
    visitor.wait("error").fill({"Sheet": "Sheet"})
    expect(visitor.view.locator(".preview")).to_contain_text("12 rows, 3 columns")
    expect(visitor.view.locator(".preview .error")).to_contain_text("the menu above each column")
    visitor.fill({"Use the column Treatment as": "group"}).wait("error").fill({"Use the column Weight (g) as": "value"})
    visitor.wait().fill({"Control group": SCRIPT})
    assert f"in sham than in {SCRIPT}" in visitor.lead()
    assert "value=Weight (g)" in repeat(visitor)
    assert [path for path in (folder / "temporary").rglob("*") if path.is_file()] == []


def test_pasted_cells_typed_studies_and_reviews(visit, repeat):
    visitor = visit("compare").wait()
    visitor.paste("sham\tdrug\n1,5\t2,5\n1,7\t2,9\n1,2\t2,4\n")
    assert "1.13" in visitor.lead()
    repeat(visitor)

    visitor.go("assess").wait().choose("One pair")
    visitor.view.get_by_role("group", name="Replication").get_by_label("Estimate").fill("−0.1")
    assert repeat(visitor)[-3:] == ["--replication", "-0.1", "0.1"]

    visitor.go("simulate").choose("A review")
    visitor.fill({"Repetitions": 2000}).press("Run the simulation")
    assert "--review" in repeat(visitor)
    from_review = visitor.download("CSV")
    visitor.press("Use this scenario")
    expect(visitor.field("Animal effect")).to_be_visible()
    visitor.press("Run the simulation")
    assert visitor.download("CSV") == from_review


def test_limits_are_stated_and_enforced(visit, server):
    visitor = visit("compare").wait()
    expect(visitor.page.locator("footer")).to_contain_text("0.1 MB a table, 1,000,000,000 repetitions")
    own = visitor.address + "/".join(visitor.result.locator("a").first.get_attribute("href").split("/")[:3])
    assert visitor.page.request.put(f"{own}/upload/data", data=b"1" * 100_001).status == 413
    visitor.upload("large.csv", b"group,value\n" + b"a,1\n" * 30_000)
    expect(visitor.view.locator("[data-field=data] .error")).to_contain_text("limit of 0.1 MB")

    visitor.go("simulate").fill({"Repetitions": MOST_REPS + 1}).press("Run the simulation")
    expect(visitor.view.locator("[data-field=reps] .error")).to_contain_text("this server's limit")

    second, _ = visit("size").wait(), visit("size").wait()
    turned_away = visit("size")
    expect(turned_away.page.get_by_text("as many visitors as it allows")).to_be_visible()
    turned_away.fill({"Original size": 30, "Shrinkage": 0.25})
    second.page.close()
    server.wait_until(visitors=2)
    turned_away.page.get_by_role("button", name="Reconnect").click()
    assert turned_away.lead() == holdsup.size((0.6, 0.2), n=30, shrinkage=0.25).blocks()[0].text


def test_a_long_run_blocks_nobody_and_stops_when_cancelled_superseded_or_left(visit, server):
    busy, other = visit(), visit()
    start_endless_plan(busy)
    assert lights(other.fill({"Groups": 2})) == verdicts(groups=2)
    assert busy.result.get_attribute("data-state") == "working"
    other.page.close()

    busy.press("Cancel")
    busy.wait("cancelled")
    server.wait_until(runs=0)

    busy.press("Run again")
    expect(busy.result.get_by_role("progressbar")).to_be_visible()
    busy.fill({"Repetitions": 1000}).wait()
    server.wait_until(runs=0)

    start_endless_plan(busy)
    assert server.health()["runs"] >= 1
    busy.page.close()
    server.wait_until(visitors=0, runs=0)


def test_visitors_see_only_their_own_data_and_it_goes_when_they_do(visit, server):
    first, second = visit("compare").wait(), visit("compare").wait()
    for visitor, name in ((first, "alpha"), (second, "bravo")):
        visitor.upload("data.csv", f"sham,{name}\n1,4\n2,6\n3,5\n".encode())
    assert "alpha" in first.lead() and "bravo" not in first.page.content()
    assert "bravo" in second.lead() and "alpha − sham" not in second.page.content()

    address = first.address + first.result.get_by_role("link", name="CSV", exact=True).get_attribute("href")
    first.page.close()
    server.wait_until(visitors=1)
    assert second.page.request.get(address).status == 404


def test_a_formula_is_never_run(visit, tmp_path):
    witness = tmp_path / "witness"
    visitor = visit("explain").wait().fill({"The effect depends on": f"open('{witness}', 'w')"}).wait("error")
    expect(visitor.view.locator("[data-field=location] .error")).to_be_visible()
    assert not witness.exists()


def test_a_lost_connection_stops_the_run_and_reconnecting_restores_the_tables(visit, server):
    visitor = visit("compare").wait()
    visitor.page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(url) { window.socket = super(url) } }"
    )
    visitor.page.reload()
    visitor.wait().upload("data.csv", b"sham,alpha\n1,4\n2,6\n3,5\n")
    before = visitor.lead()
    start_endless_plan(visitor.go("plan"))
    visitor.go("compare").page.evaluate("socket.close()")
    expect(visitor.page.get_by_text("The connection to the server is lost")).to_be_visible()
    server.wait_until(visitors=0, runs=0)
    visitor.page.get_by_role("button", name="Reconnect").click()
    assert "alpha" in before and visitor.lead() == before


def test_the_page_sets_a_policy_and_no_cookie_and_serves_only_listed_examples(server, context):
    headers = context.request.get(server.address).headers
    assert headers["content-security-policy"].startswith("default-src 'self';")
    assert "set-cookie" not in headers
    assert context.request.get(f"{server.address}examples/design.toml").body() == holdsup.example("design").read_bytes()
    assert context.request.get(f"{server.address}examples/__init__.py").status == 404


def socket_of(server, **options):
    return connect(f"{server.address.replace('http', 'ws')}websocket/", proxy=None, **options)


@pytest.mark.parametrize("message", ["{", "[]", b"bytes", '{"tool": "unknown", "action": "cancel"}'])
def test_a_visit_has_a_256_bit_key_and_ends_on_a_message_that_is_no_request(server, message):
    with socket_of(server) as socket:
        assert re.fullmatch("visit/[0-9a-f]{64}", json.loads(socket.recv())["welcome"])
        socket.send(message)
        with pytest.raises(ConnectionClosed, match="1003"):
            socket.recv(timeout=60)
    server.wait_until(visitors=0)


def test_another_sites_page_cannot_connect_but_a_proxys_can(server):
    with pytest.raises(InvalidStatus, match="403"):
        socket_of(server, origin="http://elsewhere.invalid")
    forwarded = {"X-Forwarded-Host": "institute.invalid"}
    with socket_of(server, origin="https://institute.invalid", additional_headers=forwarded) as socket:
        assert "welcome" in socket.recv()
