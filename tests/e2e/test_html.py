"""The HTML export, used in a real browser and checked against the views' JSON."""

import math
import re
import shutil

import pytest
from pytest import approx
from selenium.webdriver.common.keys import Keys

from browser import Browser
from harness import PROGRAMS, Sonde, package_flags, run
from profiles import Profile
from mpis import Mpi
from test_roofline import SWEEPS, cache as prepared_roofs  # noqa: F401

pytestmark = pytest.mark.xdist_group("browser")

PLACEHOLDER = b"a_name_with_room_for_markup_in_it"
FUNCTION = b"</script><img src=x>\"'&amp;\xff".ljust(len(PLACEHOLDER), b"_")
LABEL = b"</script><i>\"\xff"
SOURCE = "<img>'\"</script>.c"


def shown(name):
    """A byte that is not UTF-8 is shown as Latin-1."""
    return name.decode("latin-1")


def share_in(text):
    return float(re.search(r"([\d.]+)%", text)[1])


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    """A recorded program whose function, thread, region and file have names full of markup."""
    sonde = Sonde(tmp_path_factory.mktemp("page"))
    source, program = sonde.folder / SOURCE, sonde.folder / "subject"
    source.parent.mkdir()
    shutil.copy(PROGRAMS / "page_subject.c", source)
    run(["gcc", "-O1", "-g", "-pthread", "-I", PROGRAMS, source, *package_flags("sonde"),
         "-o", program])
    program.write_bytes(program.read_bytes().replace(PLACEHOLDER, FUNCTION))
    sonde.record(program, LABEL.decode(errors="surrogateescape"), 300)
    sonde("export", "run.sonde", "--format", "html", "-o", "run.html")
    return sonde


@pytest.fixture
def page(browser, subject):
    browser.open(subject.folder / "run.html")
    return browser


def open_export(browser, sonde):
    sonde("export", "run.sonde", "-o", "run.html")
    browser.open(sonde.folder / "run.html")


def function_row(sonde, name, view="functions", *flags):
    return next(row for row in sonde.view(view, *flags)["rows"] if row["name"] == name)


def test_it_opens_on_findings_and_wall_time_and_offers_only_what_it_has(page, subject):
    summary = subject.view()["summary"]
    assert page.texts("h2")[:2] == ["Findings", "Where the wall time went"]
    user, = (text for text in page.texts("main .row span") if text.startswith("User code"))
    active_s = summary["thread_wall_s"] - summary["idle_s"]
    assert share_in(user) == approx(100 * summary["user_wall_s"] / active_s, abs=0.06)
    tabs = set(page.texts("nav a"))
    assert {"Regions", "Waits", "Threads"} <= tabs and not {"MPI", "Roofline", "Heap"} & tabs


def test_a_function_leads_to_its_callers_and_source(page, subject):
    page.click("main a", "spin")
    callers = dict(zip(page.column("callers", "Function"), page.column("callers", "Of all")))
    assert list(callers) == ["heavy", shown(FUNCTION)]
    assert share_in(callers["heavy"]) == approx(function_row(subject, "heavy")["total_percent"],
                                                abs=0.06)
    assert str(subject.folder / SOURCE) in page.texts("h2")
    assert re.search(r"sink \+= i|i < 1000000", page.texts(".hottest")[0])
    assert "/* </script><!-- the hot line */" in page.texts(".source")[0]
    page.click("[data-view=callers] a", "heavy")
    assert page.column("callers", "Function") == ["main"]
    assert page.column("callees", "Function") == ["spin"]


def test_names_stay_text_in_every_tab(page):
    seen = {}
    for title in page.texts("nav a"):
        page.go(title)
        seen[title], = page.texts("main")
        assert len(page.texts("img, i, script")) == 2
    assert shown(FUNCTION) in seen["Functions"]
    assert all(shown(LABEL) in text for text in (seen["Regions"], seen["Threads"],
                                                 page.driver.title))


def test_the_policy_lets_nothing_else_in(page):
    assert page.driver.execute_async_script(
        "fetch('data:,x').then(() => 'loaded', () => 'refused').then(arguments[0])") == "refused"
    assert any("Content Security Policy" in text for text in page.complaints())


def test_the_flame_graph_zooms_searches_inverts_and_weighs_wall_time(page, subject):
    page.tab("Flame graph")
    page.find("canvas").send_keys("/")
    page.driver.switch_to.active_element.send_keys("HEAVY")
    tree = subject.view("calltree", "--metric", "wall")["rows"]
    active = 1 - sum(row["self_idle_s"] for row in tree) / sum(row["self_wall_s"] for row in tree)
    for label, flags, whole in (("Wall time", ["--metric", "wall"], active),
                                ("With idle time", ["--metric", "wall"], 1), ("CPU time", [], 1)):
        page.click("button", label)
        assert share_in(page.find("#found").text) == approx(
            function_row(subject, "heavy", "calltree", *flags)["total_percent"] / whole, abs=0.06)
    page.click("button", "Inverted")
    page.click_flame(5, 1)
    assert page.texts("#function h2")[0] == "spin"
    assert share_in(page.find(".status").text) == approx(
        function_row(subject, "spin")["self_percent"], abs=0.06)
    page.find("canvas").send_keys(Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    assert page.texts("#function h2")[0] == shown(FUNCTION)
    page.find("canvas").send_keys(Keys.ESCAPE)
    assert page.find(".status").text.endswith("(100.0%) all") and not page.texts("#function")


def test_tables_sort_and_trees_fold(page):
    page.tab("Functions")
    for falling in True, False:
        page.click("th button", "Total")
        shares = [share_in(text) for text in page.column("functions", "Total")]
        assert shares == sorted(shares, reverse=falling) and len(set(shares)) > 2
    page.tab("Regions")
    assert page.column("regions", "Region") == ["▾outer", shown(LABEL)]
    page.find("td button").send_keys(Keys.ENTER)
    assert page.column("regions", "Region") == ["▸outer"]


def test_the_heat_map_holds_each_threads_time(page, subject):
    heat = page.driver.execute_script("return JSON.parse(document.scripts[1].text).heat.threads")
    threads = sorted((row for row in subject.view("threads")["rows"] if row["tid"]),
                     key=lambda row: row["tid"])
    assert [sum(row["bins"]) / 1e9 for row in heat["rows"]] == approx(
        [row["cpu_s"] for row in threads], abs=0.05)
    page.tab("Threads")
    page.find("canvas").send_keys(Keys.DOWN)
    assert page.find(".status").text.startswith(f"{shown(LABEL)} {threads[1]['tid']}, 0 s to")


def test_a_function_that_only_waits_opens_on_wall_time(page):
    page.tab("Waits")
    page.click("[data-view=waits] a", "main")
    page.click("button", "Wall time")
    page.click("[data-view=callees] a", "[sleep]")
    page.click("button", "CPU time")
    page.driver.refresh()
    assert page.texts("[aria-pressed=true]") == ["Wall time"]
    assert page.column("callers", "Function") == ["main"]


def test_the_theme_switches(page):
    light = page.find("body").value_of_css_property("background-color")
    page.click("button", "Light / dark")
    assert page.find("body").value_of_css_property("background-color") != light


def test_a_program_that_does_nothing_has_a_page(browser, sonde):
    sonde.record("true")
    open_export(browser, sonde)
    for title in browser.texts("nav a"):
        browser.go(title)
        assert not re.search("NaN|undefined", browser.texts("main")[0])


def test_a_job_has_ranks_and_traffic(browser, sonde, compiler):
    mpi = Mpi("mpich", compiler)
    sonde.record(*mpi.launcher(2), mpi.compile("mpi/imbalance.c"), "relay", 2, 40, 20)
    open_export(browser, sonde)
    browser.tab("MPI")
    assert browser.texts(".labels div")[:2] == ["rank 0", "rank 1"]
    pair = sonde.view("traffic")["rows"][0]
    browser.click("button", "Messages")
    browser.find("#traffic canvas").send_keys(Keys.RIGHT)
    assert browser.find("#traffic .status").text == (
        f"From {pair['sender']} to {pair['receiver']}: {pair['messages']} messages")


def test_a_roofline_has_a_dot_for_each_rated_loop(browser, sonde, compiler):
    sonde("roofline", "-o", "run.sonde", "--", compiler("roofline.c", "-O1"), SWEEPS,
          "axpy", "horner")
    rated = [row for row in sonde.view("roofline")["rows"] if row["gflop_per_s"]]
    open_export(browser, sonde)
    browser.tab("Roofline")
    assert browser.texts("svg a text") == [f"{row['name']}:{row['line']}" for row in rated]
    browser.find("circle").click()
    browser.settle()
    assert browser.texts("h2")[0] == rated[0]["name"]


def test_a_diff_colours_what_changed(browser, subject):
    subject.record(subject.folder / "subject", "again", 30, output="after.sonde")
    subject("diff", "run.sonde", "after.sonde", "--format", "html", "-o", "diff.html")
    browser.open(subject.folder / "diff.html")
    browser.click("button", "Before")
    red, _, blue, _ = browser.driver.execute_script(
        "return [...arguments[0].getContext('2d').getImageData(400, 30, 1, 1).data]",
        browser.find("canvas"))
    assert blue > red + 50
    box = browser.find("input")
    box.send_keys("heavy")
    change_ms = re.search(r"\((-[\d.]+) ms\)", browser.find("#found").text)[1]
    errors_s = [Profile(subject, f"{name}.sonde").stretch_error(1) for name in ("run", "after")]
    assert float(change_ms) == approx(30 - 300, abs=1e3 * math.hypot(*errors_s))
    box.clear()
    box.send_keys("<img")
    assert browser.find("#found").text.endswith("within noise)")
