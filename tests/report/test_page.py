"""The page, made by the command and used in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import EMPTY, MockModel, birthday, conversation, ftest, need, write

QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip
PHONE = {"width": 360, "height": 740}
SAID = "🎂 My sister Ada was born on March 3, and her boy likes trains."


def family(day="03-03"):
    return {
        "entities": [
            {
                "handle": "e1",
                "type": "Person",
                "mention": "my sister",
                "resolution": "resolved",
                "name": "Ada",
            },
            {"handle": "e2", "type": "Person", "mention": "her boy", "resolution": "nil_placeholder"},
        ],
        "statements": [
            {"subject": "user", "predicate": "sibling_of", "object": "e1", "source_span": "my  SISTER"},
            {"subject": "e1", "predicate": "birthday", "value": day, "source_span": "March 3"},
            {"subject": "e1", "predicate": "parent_of", "object": "e2", "source_span": "her boy"},
            {"subject": "e2", "predicate": "likes", "value": "trains", "source_span": "likes trains"},
        ],
        "followups": [{"gap": "e2.name", "priority": "immediate", "question": "What is he called?"}],
    }


def talks(size, wrong):
    gold = birthday("my uncle", "02-17")
    return [
        conversation(f"talk-{n}", [f"Talk {n}: my uncle was born on February 17."], gold,
                     [birthday("my uncle", "02-18" if n < wrong else "02-17")], tags=[("even", "odd")[n % 2]])
        for n in range(size)
    ]  # fmt: skip


def report(folder, *runs):
    """A page of one replayed run for each list of fixtures."""
    saved = [folder / f"run{index}.json" for index in range(len(runs))]
    for path, fixtures in zip(saved, runs, strict=True):
        assert ftest("run", "-replay", "-o", path, write(folder / "set.jsonl", fixtures)).returncode == 0
    assert ftest("report", *saved, "-o", folder / "page.html").returncode == 0
    return folder / "page.html"


@pytest.fixture(scope="module")
def one_run(tmp_path_factory):
    answer = family("04-04")
    answer["statements"].pop()
    return report(tmp_path_factory.mktemp("one"), [conversation("family", [SAID], family(), [answer])])


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    return report(tmp_path_factory.mktemp("two"), talks(1000, 4), talks(1000, 20))


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    need(program, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Every visit also checks that the page asks for nothing else and that nothing in it fails."""
    pages, trouble = [], []

    def opened(path, **options):
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        pages.append(page)
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert trouble == []


def test_spans_are_highlighted_by_what_became_of_them(visit, one_run):
    said = visit(one_run).locator(".said")
    expect(said).to_have_text(SAID)
    expect(said.locator("mark.found")).to_have_text(["My sister", "her boy"])
    expect(said.locator("mark.extra")).to_have_text(["March 3"])
    expect(said.locator("mark.missed")).to_have_text(["likes trains"])


def test_each_miss_stands_beside_its_gold_with_the_reason(visit, one_run):
    page = visit(one_run)
    missed = page.locator(".grade tr", has=page.locator(".missed"))
    expect(missed.locator("th")).to_contain_text(["birthday=03-03", "her boy: likes=trains"])
    expect(missed.locator("td")).to_contain_text(["wrong value Ada: birthday=04-04", "absent"])
    expect(page.locator(".asks")).to_contain_text("What is he called?")


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1200, "height": 800}], ids=["phone", "desktop"])
def test_the_graph_marks_placeholders_and_points_at_the_right_entities(visit, one_run, viewport):
    page = visit(one_run, viewport=viewport)
    expect(page.locator(".entity b")).to_have_text(["the speaker", "Ada", "her boy"])
    expect(page.locator(".entity.placeholder b")).to_have_text(["her boy"])
    expect(page.locator(".arrows g")).to_have_count(2)
    for index in range(2):
        tip = page.locator(".arrows path:not(.line)").nth(index).bounding_box()
        card = page.locator(".entity .title").nth(index + 1).bounding_box()
        assert card["y"] < tip["y"] < card["y"] + card["height"]
        assert min(abs(tip["x"] - edge) for edge in (card["x"], card["x"] + card["width"])) < 14


def test_runs_stand_side_by_side_with_a_verdict_even_without_scripts(visit, two_runs):
    page = visit(two_runs, java_script_enabled=False)
    expect(page.locator("#statements b")).to_have_text(["99.6%", "98.0%"])
    expect(page.locator("#statements .band")).to_have_count(2)
    expect(page.locator(".changes li").first).to_contain_text("B is worse-1.6 points")
    expect(page.locator("[aria-label='By predicate'] td")).to_contain_text(["996/1,000 +4", "980/1,000 +20"])


def test_a_thousand_conversations_are_shown_a_few_at_a_time(visit, two_runs):
    page = visit(two_runs)
    expect(page.locator(".conversation")).to_have_count(50)
    assert page.locator("*").count() < 2000
    page.click("#more")
    expect(page.locator(".conversation")).to_have_count(100)
    page.fill("#search", "TALK 999")
    expect(page.locator(".said")).to_contain_text(["Talk 999:"])


def test_filters_combine(visit, two_runs):
    page = visit(two_runs)
    page.get_by_label("Misses").check()
    expect(page.locator(".conversation")).to_have_count(20)
    page.select_option("#tag", "odd")
    expect(page.locator(".name b")).to_have_text([f"talk-{n}" for n in range(1, 20, 2)])
    page.get_by_label("Runs differ").check()
    expect(page.locator(".name b")).to_have_text([f"talk-{n}" for n in range(5, 20, 2)])


def test_the_keyboard_is_enough(visit, two_runs):
    page = visit(two_runs)
    page.get_by_label("All").focus()
    for key in ("ArrowRight", "ArrowRight", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[open] .name b")).to_have_text("talk-4")
    expect(page.locator(".entity .value")).to_have_text("02-18")
    for key in ("Tab", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".entity .value")).to_have_text("02-17")


def test_repeats_failures_and_fixtures_without_gold_are_shown(visit, tmp_path):
    answers = iter([family(), "Sorry."])
    fixture = write(tmp_path / "a.json", conversation("a", [SAID]))
    with MockModel.answering(lambda _: next(answers)) as model:
        ftest("run", "-repeat", 2, "-jobs", 1, "-html", tmp_path / "a.html", fixture, model=model)
    page = visit(tmp_path / "a.html")
    expect(page.locator("main")).to_contain_text("4 facts came and went")
    expect(page.locator(".turns .caution")).to_contain_text("not JSON")
    page.get_by_label("Repeat 1").check()
    expect(page.locator(".said mark.stored")).to_have_count(4)


def test_markup_in_any_text_stays_text_and_fits_a_phone(visit, tmp_path):
    text = "</script><!--<img src=x onerror=alert(1)>\"'&amp; $data " + "w" * 150 + "\u202e"
    shown = text.replace("\u202e", "\\u202e")
    gold = birthday(text, "02-17")
    gold["statements"].append({"subject": "e1", "predicate": "note", "value": text, "source_span": text})
    runs = ([conversation(text, [text], gold, [answer], tags=[text], model=text)] for answer in (gold, EMPTY))
    page = visit(report(tmp_path, *runs), viewport=PHONE)
    page.get_by_label("Run A").check()
    for selector in (
        ".name b",
        ".said",
        ".entity b",
        ".legend strong",
        ".prose tbody th",
        "option:last-child",
    ):
        expect(page.locator(selector).first).to_contain_text(shown)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, one_run, tmp_path):
    html = one_run.read_text().replace("</main>", "<script>document.title = 'ran'</script></main>")
    page = browser.new_page(offline=True)
    page.goto(write(tmp_path / "altered.html", html).as_uri())
    expect(page.locator(".conversation")).to_have_count(1)
    assert page.title().startswith("ftest: ")
    page.close()


COLOURS = """() => [...document.querySelectorAll("main *")]
  .filter((node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()))
  .map((node) => {
    let behind = node;
    while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    const colours = [getComputedStyle(node).color, getComputedStyle(behind).backgroundColor];
    return [node.textContent, ...colours.map((colour) => colour.match(/\\d+/g).map(Number))];
  })"""


def luminance(colour):
    linear = (((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour)
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(visit, one_run, two_runs, scheme):
    for path in (one_run, two_runs):
        page = visit(path, color_scheme=scheme)
        expect(page.locator(".entity" if path == one_run else ".tally").first).to_be_visible()
        colours = page.evaluate(COLOURS)
        assert (luminance(colours[0][2]) < 0.1) is (scheme == "dark")
        for text, *pair in colours:
            darker, lighter = sorted(map(luminance, pair))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, text
