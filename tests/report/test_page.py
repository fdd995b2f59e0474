"""The page, made by the command and used in Chromium."""

import json
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import EMPTY, ROOT, MockModel, birthday, completion, conversation, ftest, need, write

QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip
PHONE = {"width": 360, "height": 740}
OPEN = ".conversation[open] .name b"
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

    def opened(path, address="", **options):
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        pages.append(page)
        page.goto(path.as_uri() + address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert trouble == []


def test_spans_are_highlighted_by_what_became_of_them(visit, one_run):
    said = visit(one_run).locator(".said")
    expect(said).to_have_text(SAID)
    expect(said.locator("mark.found")).to_have_text(["My sister", "her boy"])
    expect(said.locator("mark.missed")).to_have_text(["March 3", "likes trains"])
    written = "signs => signs.map((sign) => getComputedStyle(sign, '::after').content)"
    signs = said.locator(".sign").evaluate_all(written)
    assert signs == ['"found"', '"missed"', '"extra"', '"found"', '"missed"']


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
    expect(page.locator(".changes li").first).to_contain_text("B is worse99.6% → 98.0%-1.6 points")
    expect(page.locator("[aria-label='By predicate'] td")).to_contain_text(["996/1,000 +4", "980/1,000 +20"])


def test_a_thousand_conversations_are_shown_a_few_at_a_time(visit, two_runs):
    page = visit(two_runs)
    expect(page.locator(".conversation")).to_have_count(50)
    assert page.locator("*").count() < 2000
    page.click("#more")
    expect(page.locator(".conversation")).to_have_count(100)
    page.fill("#search", "TALK 999")
    page.keyboard.press("Enter")
    expect(page.locator(".said")).to_contain_text(["Talk 999:"])


def test_filters_combine(visit, two_runs):
    page = visit(two_runs)
    page.get_by_role("radio", name="Misses").check()
    expect(page.locator(".conversation")).to_have_count(20)
    page.select_option("#tag", "odd")
    expect(page.locator(".name b")).to_have_text([f"talk-{n}" for n in range(1, 20, 2)])
    page.get_by_label("Runs differ").check()
    expect(page.locator(".name b")).to_have_text([f"talk-{n}" for n in range(5, 20, 2)])


def read_talk_7(page):
    page.get_by_role("radio", name="Misses").check()
    page.select_option("#tag", "odd")
    page.select_option("#finding", "wrong value")
    page.locator("#search").press_sequentially("uncle")
    page.locator("#list").get_by_text("talk-7", exact=True).click()
    page.get_by_label("Run A").check()


def test_a_reload_and_a_shared_link_show_the_same(visit, two_runs):
    page = visit(two_runs)
    read_talk_7(page)
    page.reload()
    for one in (page, visit(two_runs, page.evaluate("location.hash"), viewport=PHONE)):
        expect(one.locator(OPEN)).to_have_text("talk-7")
        expect(one.locator(OPEN)).to_be_in_viewport()
        expect(one.locator(".conversation")).to_have_count(10)
        for name in ("Run A", "Misses 10"):
            expect(one.get_by_role("radio", name=name)).to_be_checked()
        for control, value in {"#tag": "odd", "#finding": "wrong value", "#search": "uncle"}.items():
            expect(one.locator(control)).to_have_value(value)


def test_back_undoes_one_step_at_a_time_in_the_controls_and_the_list(visit, two_runs):
    page = visit(two_runs)
    read_talk_7(page)
    page.go_back()
    expect(page.get_by_label("Run B")).to_be_checked()
    page.go_back()
    expect(page.locator(OPEN)).to_have_count(0)
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    page.go_back()
    page.go_back()
    expect(page.locator("#tag")).to_have_value("")
    expect(page.locator(".conversation")).to_have_count(20)
    page.go_forward()
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#tag")).to_have_value("odd")
    expect(page.locator(".conversation")).to_have_count(10)


def test_an_address_from_another_page_is_ignored_where_it_does_not_fit(visit, two_runs):
    page = visit(two_runs, "#show=x&tag=%22%3E&finding=%&open=nobody.Z.9.x&household=x.A&at=household")
    expect(page.locator("#count")).to_contain_text("1,000 of 1,000.")


def test_filters_keep_the_open_conversation_and_count_what_they_would_list(visit, two_runs):
    page = visit(two_runs)
    read_talk_7(page)
    page.get_by_role("button", name="Result").click()
    page.select_option("#tag", "even")
    expect(page.locator(OPEN)).to_have_text("talk-7")
    expect(page.locator(".exchange pre")).to_be_visible()
    expect(page.locator("#count")).to_contain_text("10 of 1,000, and 1 kept open")
    page.select_option("#finding", "")
    page.fill("#search", "talk 1")
    expect(page.locator("#kinds small")).to_have_text(["55", "5", "5"])
    expect(page.locator("#tag option")).to_have_text(["Any tag", "even (5)", "odd (6)"])


def test_a_lost_fact_leads_to_its_miss_and_back_returns(visit, tmp_path):
    before, after = ([one | {"name": "same"} for one in talks(60, wrong)][::-1] for wrong in (0, 1))
    page = visit(report(tmp_path, before, after))
    page.get_by_text("1 gold item lost in B").click()
    link = page.get_by_label("lost in B").get_by_role("link")
    link.click()
    expect(page.locator(".said")).to_contain_text("Talk 0:")
    expect(page.locator(".meaning")).to_contain_text("wrong value my uncle: birthday=02-18")
    expect(page.locator(".meaning")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()
    page.get_by_text("Misses by reason: wrong value +1").click()
    page.get_by_label("Shifted reasons").get_by_role("link").click()
    expect(page.locator(".conversation")).to_have_count(1)


def person(handle, mention, name):
    return {"handle": handle, "type": "Person", "mention": mention, "resolution": "resolved", "name": name}


def likes(subject, value="tea"):
    return {"subject": subject, "predicate": "likes", "value": value, "source_span": "likes tea"}


@pytest.mark.parametrize("by", ["touch", "keyboard"])
def test_a_row_says_which_sam_and_leads_to_its_own_words(visit, tmp_path, by):
    sams = [person("e1", "my son", "Sam"), person("e2", "my boss", "Sam"), person("e3", "my aunt", "Ada")]
    said = ["My aunt Ada likes tea.", "My son Sam is well. " * 40, "My boss Sam likes tea."]
    gold = EMPTY | {"entities": sams, "statements": [likes("e3"), likes("e2")]}
    answers = [
        EMPTY | {"entities": sams, "statements": [likes("e3")]},
        EMPTY,
        EMPTY | {"statements": [likes("e1")]},
    ]
    path = report(tmp_path, [conversation("sams", said, gold, answers)])
    page = visit(path, viewport=PHONE, has_touch=True)

    def use(control):
        control.tap() if by == "touch" else control.press("Enter")

    row = page.locator(".grade tr", has=page.locator(".missed"))
    expect(row.locator(".detail")).to_contain_text("Sam (my son)")
    expect(page.locator(".said").first.locator("mark")).to_have_class("found")
    use(row.get_by_role("button", name="turn 3"))
    expect(page.locator(".said").last.locator("mark.missed.chosen")).to_be_in_viewport()
    expect(page.locator(".meaning:focus")).to_contain_text("Sam (my boss)")
    use(page.get_by_role("button", name="its row").first)
    expect(row).to_be_focused()
    use(page.locator("mark.found"))
    expect(page.locator(".meaning").first).to_contain_text("Ada (my aunt): likes=tea")


def test_near_misses_notes_bad_questions_and_invented_names_are_shown(visit, tmp_path):
    ask = {"gap": "e1.name", "priority": "immediate", "question": "What is e1.name?"}
    note = {"subject": "user", "predicate": "note", "value": "is tired"}
    gold = birthday("my uncle", "02-17") | {"statements": [likes("e1", "old engines")]}
    answer = {
        "entities": [*gold["entities"], person("e2", "my aunt", "Mildred")],
        "statements": [likes("e1", "steam trains") | {"source_span": "steam trains"}, note],
        "followups": [ask],
    }
    said = "My uncle likes steam trains, old engines you know. My aunt called. I am tired."
    page = visit(report(tmp_path, [conversation("a", [said], gold, [answer])]))
    expect(page.locator("#statements")).to_contain_text("near misses: 1; review could reach 100%")
    expect(page.locator("#immediate")).to_contain_text("unfit questions: 1")
    expect(page.locator(".grade td:has(.near)")).to_contain_text("Is steam trains the same as old engines?")
    expect(page.locator(".grade td:has(.unfit.fault)")).to_contain_text("What is e1.name?")
    expect(page.locator(".grade td:has(.outcome.note)")).to_contain_text("is tired")
    expect(page.locator(".entity.invented .title")).to_contain_text("Mildredinvented name")


def test_after_an_outage_a_phone_shows_the_paired_scores_first_and_that_tables_scroll(visit, tmp_path):
    fixtures, saved = write(tmp_path / "set.jsonl", talks(8, 4)), [tmp_path / "a.json", tmp_path / "b.json"]
    ftest("run", "-replay", "-o", saved[0], fixtures)

    def reply(request):
        down = re.search("Talk [0-3]", request["messages"][-1]["content"])
        return (400, {"error": "down"}) if down else (200, completion(birthday("my uncle", "02-17")))

    with MockModel(reply) as model:
        ftest("run", "-o", saved[1], fixtures, model=model)
    ftest("report", *saved, "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", viewport=PHONE)
    expect(page.locator("#statements b")).to_contain_text(["50.0%", "100%"])
    expect(page.locator(".paired").first).to_have_text("100% → 100%")
    expect(page.locator(".verdict").first).to_be_in_viewport()
    ftest("report", *saved, *saved, *saved, "-o", tmp_path / "six.html")
    page = visit(tmp_path / "six.html", viewport=PHONE)
    expect(page.locator(".verdict").first).to_be_in_viewport()
    expect(page.get_by_label("Other measures")).to_have_class("scroll wide")
    page.set_viewport_size({"width": 1200, "height": 800})
    expect(page.get_by_label("Misses by reason")).to_have_class("scroll")


def test_three_runs_are_ranked_as_compare_ranks_them(visit, tmp_path):
    page = visit(report(tmp_path, talks(20, 12), talks(20, 1), talks(20, 0)))
    printed = ftest("compare", *sorted(tmp_path.glob("run*.json"))).stdout.partition("--- ranking ---\n")[2]
    rows = page.get_by_label("Ranking").locator("tr")
    expect(rows).to_contain_text(["rank", "1. C", "2. B", "3. A"])
    assert [row.split() for row in rows.all_inner_texts()] == [row.split() for row in printed.split("\n")[:4]]
    page.get_by_text("1 gold item lost in B").click()
    page.get_by_label("lost in B").get_by_role("link").click()
    expect(page.get_by_label("Run B")).to_be_checked()
    expect(page.locator(".meaning")).to_contain_text("wrong value")


def live_page(folder, fixtures, *flags):
    """The page, and the requests that were really sent."""

    def reply(_):
        body = completion(" " + json.dumps(birthday("my uncle", "02-17", "Bob")))
        body["choices"][0]["message"]["reasoning_content"] = "<b>Let me see.</b>"
        return 200, body

    with MockModel(reply) as model:
        files = ("-html", folder / "page.html", write(folder / "set.jsonl", fixtures))
        assert ftest("run", "-jobs", 1, *flags, *files, model=model).returncode == 0
    return folder / "page.html", model.requests


def test_each_turn_shows_exactly_what_was_sent_and_answered(visit, tmp_path):
    fixtures = [conversation(name, [f"{name}: my uncle Bob.", "Same\nagain."]) for name in "ab"]
    path, requests = live_page(tmp_path, fixtures, "-together", "-repeat", 2, "-seed", 7)
    page = visit(path)
    for switch in page.get_by_label("Repeat 2").all():
        switch.check()
    for turn, request in zip(page.locator(".exchange").all(), requests[4:], strict=True):
        turn.get_by_role("button", name="Request").click()
        for fold in turn.locator("summary").all():
            fold.click()
        expect(turn.locator("pre")).to_have_count(len(request["messages"]) + 1)
        fields, *messages = turn.locator("pre").all_text_contents()
        sent = {key: json.loads(text) for key, text in (line.split(": ", 1) for line in fields.split("\n"))}
        assert sent == {key: value for key, value in request.items() if key != "messages"}
        assert messages == [message["content"] for message in request["messages"]]
    for name, text in {"Reasoning": "<b>Let me see.</b>", "Raw reply": '{"entities": ['}.items():
        turn.get_by_role("button", name=name).click()
        expect(turn.get_by_label(name)).to_contain_text(text)
    expect(turn.locator(".cost")).to_contain_text("s, 120 tokens in, 40 out")
    expect(page.locator(".settings")).to_contain_text("seed 7")
    expect(page.get_by_label("Other measures")).to_contain_text(re.compile("median turn.*p95 turn"))


def test_the_page_grows_only_with_the_turns(tmp_path):
    def size(turns):
        texts = [f"{n:04} " + "my uncle Bob talks. " * 50 for n in range(turns)]
        return live_page(tmp_path, [conversation("long", texts)])[0].stat().st_size

    small, middle, large = map(size, (10, 20, 40))
    assert large - middle < 2.1 * (middle - small)


def test_a_first_release_run_shows_its_shared_graph_and_has_no_requests(visit, tmp_path):
    ftest("report", ROOT / "tests/samples/format-1-together.json", "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    page.get_by_role("link", name="All the conversations").first.click()
    for one in (page, visit(tmp_path / "page.html", page.evaluate("location.hash"))):
        expect(one.locator(".members")).to_be_in_viewport()
        expect(one.locator(".household .entity li").first).to_contain_text("said in")
    page.locator(".household .entity a").first.click()
    expect(page.locator(".exchange").first.get_by_role("button")).to_have_text(["Result"])


def test_the_keyboard_is_enough(visit, two_runs):
    page = visit(two_runs)
    page.get_by_role("radio", name="All").focus()
    for key in ("ArrowRight", "ArrowRight", "Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(OPEN)).to_have_text("talk-4")
    expect(page.locator(".entity .value")).to_have_text("02-18")
    for key in ("Tab", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".entity .value")).to_have_text("02-17")


def test_repeats_failures_and_fixtures_without_gold_are_shown(visit, tmp_path):
    answers = iter([family(), "Sorry.", "Sorry again."])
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
    runs = (
        [conversation(text, [text], gold, [answer], tags=[text], model=text, household=text)]
        for answer in (gold, EMPTY)
    )
    page = visit(report(tmp_path, *runs), viewport=PHONE)
    page.get_by_label("Run A").check()
    page.locator(".choices a").click()
    for selector in (
        ".choices b",
        ".members a",
        ".name b",
        ".said",
        ".entity b",
        ".legend strong",
        ".prose tbody th",
        "#tag option:last-child",
    ):
        expect(page.locator(selector).first).to_contain_text(shown)
    page.select_option("#tag", index=1)
    page.reload()
    expect(page.locator("#tag")).to_have_value(shown)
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
        if path == one_run:
            page.locator("mark.missed").first.click()
        colours = page.evaluate(COLOURS)
        assert (luminance(colours[0][2]) < 0.1) is (scheme == "dark")
        for text, *pair in colours:
            darker, lighter = sorted(map(luminance, pair))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, text


def test_remembered_has_a_card_and_rows_that_say_where_a_stale_fact_was_said(visit, tmp_path, one_run):
    def job(name, **more):
        return {"subject": "user", "predicate": "employer", "value": name, **more}

    remembered = {"statements": [job("Quillon")], "forbidden": [job("Larch", source_span="I left")]}
    days = [
        conversation("spring", ["I'm at Larch."], recorded=[{"statements": [job("Larch")]}]),
        conversation("summer", ["I left for Quillon."], recorded=[{"statements": [job("Quillon")]}]),
        conversation("autumn", ["Hello."], recorded=[EMPTY], remembered=remembered),
    ]
    page = visit(report(tmp_path, [{**day, "household": "h"} for day in days]))
    expect(page.locator("#remembered b")).to_have_text("100%")
    expect(page.locator("#remembered")).to_contain_text("forbidden statements: 1")
    stale = page.locator(".grade tr", has=page.locator(".forbidden"))
    expect(stale).to_contain_text("said in spring, turn 1; changed in summer, turn 1")
    expect(visit(one_run).locator("#remembered, #households:visible")).to_have_count(0)


def top_of(locator):
    return round(locator.bounding_box()["y"])


def test_a_filter_on_a_small_page_holds_after_a_reload_and_in_a_copied_link(visit, tmp_path):
    path = report(tmp_path, talks(3, 1))
    page = visit(path)
    expect(page.locator(OPEN)).to_have_count(3)
    page.locator("#finding").scroll_into_view_if_needed()
    page.select_option("#finding", "wrong value")
    page.reload()
    for one in (page, visit(path, page.evaluate("location.hash"))):
        expect(one.locator(".name b")).to_have_text(["talk-0"])
        expect(one.locator("#finding")).to_be_in_viewport()
    page.locator(OPEN).click()
    page.select_option("#finding", "")
    expect(visit(path, page.evaluate("location.hash")).locator(OPEN)).to_have_text(["talk-1", "talk-2"])


def test_a_reload_keeps_the_place_the_focus_and_all_that_was_unfolded(visit, tmp_path):
    path, _ = live_page(tmp_path, talks(60, 0))
    page = visit(path)
    page.click("#more")
    for name in ("talk-1", "talk-52"):
        page.locator("#list").get_by_text(name, exact=True).click()
    page.get_by_role("button", name="Request").last.click()
    page.get_by_text("Settings and schema").click()
    reply = page.get_by_role("button", name="Raw reply").last
    reply.click()
    page.evaluate("scrollBy(0, 123)")
    before = top_of(reply)
    for _ in range(2):
        page.reload()
        expect(page.locator(".conversation")).to_have_count(60)
        expect(page.locator(".fold[aria-expanded=true]")).to_have_text(["Request", "Raw reply"])
        expect(page.locator(".request details[open] pre")).to_contain_text("response_format")
        expect(reply).to_be_focused()
        assert top_of(reply) == before


def test_a_reasons_link_keeps_what_is_open_and_takes_the_keyboard_there_and_back(visit, two_runs):
    page = visit(two_runs)
    page.locator("#list").get_by_text("talk-30", exact=True).click()
    link = page.get_by_label("Misses by reason").get_by_role("link")
    link.press("Enter")
    expect(page.locator("#count")).to_contain_text("20 of 1,000, and 1 kept open")
    expect(page.locator(OPEN)).to_have_text("talk-30")
    expect(page.locator("#filters :focus")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    page.go_forward()
    expect(page.locator("#filters :focus")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("mention", "name", "due", "said", "turn", "marked"),
    [
        ("the guy across the street from Mom", None, 3, ["My mom rang.", "Hi.", "A guy shovels."], 3, []),
        ("my aunt Rosalind", "Rosalind", None, ["Hi.", "My aunt rang.", "My aunt Rosalind, yes."], 2, []),
        ("my aunt", "Rosalind", None, ["Hi.", "So my aunt rang.", "She is Rosalind."], 2, ["my aunt"]),
        ("my aunt", None, 3, ["Oh, my aunt.", "Hi.", "My aunt needs a card."], 3, ["My aunt"]),
        ("the guy across the street from Mom", None, None, ["My mom rang.", "A guy shovels."], None, []),
    ],
    ids=["another's word", "name given later", "mention", "gold's turn", "unknown"],
)
def test_a_missed_follow_up_leads_to_where_it_was_due(
    visit, tmp_path, mention, name, due, said, turn, marked
):
    ask = {"gap": "e1.name", "priority": "immediate", "turn": due}
    gold = birthday(mention, "02-17", name) | {"followups": [ask]}
    page = visit(report(tmp_path, [conversation("a", said, gold, [EMPTY] * len(said))]))
    lead = page.locator("tbody", has_text="To ask now").get_by_role("button")
    expect(lead).to_have_text([f"turn {turn}"] if turn else [])
    if turn:
        lead.click()
        expect(page.locator(".turns > li").nth(turn - 1).locator(".meaning")).to_be_focused()
        expect(page.locator(".said .chosen")).to_have_text(marked)
    else:
        expect(page.locator(".grade .lead")).to_have_count(0)


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    """Second turns that time out, are refused, are never readable, or are read at a second try."""
    folder, over, asked = tmp_path_factory.mktemp("failures"), threading.Event(), []
    gold = birthday("my uncle", "02-17", "Bob")
    gold["statements"][0]["source_span"] = "February 17"
    gold["statements"].append({"subject": "e1", "predicate": "likes", "value": "jam"})
    fixtures = [
        conversation(name, ["My uncle Bob likes jam.", f"{name}: born February 17.", "Bye."], gold)
        for name in ("fine", "slow", "retried", "refused", "garbled")
    ]

    def reply(request):
        text = request["messages"][-1]["content"]
        name = "" if "Bye." in text else "".join(re.findall(r"(\w+): born", text))
        asked.append(name)
        if name == "slow":
            over.wait(60)
        if name == "refused":
            return 400, {"error": "no such thing"}
        unreadable = name == "garbled" or (name == "retried" and asked.count(name) == 1)
        return 200, completion("Sorry, <b>no</b>." if unreadable else EMPTY)

    with MockModel(reply) as model:
        files = ("-o", folder / "run.json", write(folder / "set.jsonl", fixtures))
        ftest("run", "-jobs", 1, "-timeout", 1, *files, model=model)
        over.set()
    ftest("report", folder / "run.json", "-o", folder / "page.html")
    return folder / "page.html"


def test_the_first_screen_says_that_turns_failed_and_leads_to_them(visit, failures):
    page = visit(failures, viewport=PHONE)
    expect(page.locator("header .failure")).to_be_in_viewport()
    page.get_by_role("link", name="3 turns failed").click()
    expect(page.locator(".name b")).to_have_text(["slow", "refused", "garbled"])
    expect(page.locator("#list .tally .failed")).to_have_text(["1 turn failed"] * 3)
    page.get_by_role("link", name="slow, turn 2").click()
    timed_out = page.locator(".turns > .chosen")
    expect(timed_out).to_be_focused()
    expect(timed_out.locator(".failure")).to_contain_text("timed out after 1 s")
    expect(timed_out.locator(".cost")).to_have_text(re.compile(r"failed after \d+\.\d s"))
    expect(page.locator(".turns > li").last).to_contain_text("Not extracted.")
    page.locator("#list").get_by_text("refused", exact=True).click()
    refused = page.locator(".turns > li", has_text="HTTP 400: no such thing")
    expect(refused.locator(".cost")).to_have_text(re.compile(r"failed after [\d.]+ m?s"))


def test_a_miss_names_the_failed_turn_that_caused_it(visit, failures):
    page = visit(failures)
    page.locator("#list").get_by_text("garbled", exact=True).click()
    expect(page.locator(".grade tr", has_text="likes=jam")).not_to_contain_text("failed")
    row = page.locator(".grade tr", has_text="birthday=02-17")
    expect(row.locator(".detail", has_text="failed")).to_have_text("because turn 2 failed")
    row.get_by_role("link").click()
    expect(page.locator(".turns > :focus .failure")).to_contain_text("not JSON")


def test_a_retried_turn_shows_its_first_reply(visit, failures):
    page = visit(failures)
    page.get_by_role("link", name="retried turns").click()
    expect(page.locator(".name b")).to_have_text(["retried", "garbled"])
    page.locator(".name b").first.click()
    page.get_by_role("button", name="Failed try").click()
    expect(page.get_by_label("Failed try").locator("pre")).to_have_text("Sorry, <b>no</b>.")
    expect(page.locator(".cost").nth(1)).to_contain_text("over 2 tries")


def test_namesakes_are_told_apart_in_the_graph_the_questions_and_the_claim(visit, tmp_path):
    sams = [person("e1", "my son", "Sam"), person("e2", "my boss", "Sam")]
    ask = {"gap": "e2.birthday", "priority": "banked", "question": "When is Sam's birthday?"}
    gold = EMPTY | {"entities": sams, "statements": [likes("e2")]}
    answer = {"entities": sams, "statements": [likes("e1")], "followups": [ask]}
    said = "My son Sam is well. My boss Sam likes tea."
    page = visit(report(tmp_path, [conversation("sams", [said], gold, [answer])]))
    expect(page.locator(".entity b", has_text="Sam")).to_have_text(["Sam (my son)", "Sam (my boss)"])
    expect(page.locator(".asks small")).to_have_text("Sam (my boss)")
    expect(page.locator(".grade td:has(.missed) .claim")).to_have_text("Sam (my son): likes=tea")


def test_a_household_leads_from_its_stale_and_lost_facts_to_their_turns(visit, tmp_path):
    def job(name, **more):
        return {"statements": [{"subject": "user", "predicate": "employer", "value": name, **more}]}

    remembered = {
        "statements": [likes("user"), *job("Quillon")["statements"]],
        "forbidden": job("Larch", source_span="I left")["statements"],
    }
    march, june = ["I'm at Larch.", "I: likes tea."], ["Hi.", "I left for Quillon."]
    days = [
        conversation("chat", june, None, [EMPTY, job("Quillon")], today="2027-06-01"),
        conversation("chat", march, None, [job("Larch"), EMPTY], today="2027-03-01"),
        conversation("autumn", ["Hello."], None, [EMPTY], today="2027-10-01", remembered=remembered),
    ]
    others = conversation("chat", ["We are another family."], recorded=[EMPTY], household="Rao")
    path = report(tmp_path, [others, *(day | {"household": "Okafor"} for day in days)])
    page = visit(path)
    page.get_by_role("link", name="2 households").click()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Okafor" not in page.url
    page = visit(path, page.evaluate("location.hash"))
    expect(page.locator(".members")).to_be_in_viewport()
    expect(page.locator(".members .name")).to_contain_text(["2027-03-01", "2027-06-01", "autumn 2027-10-01"])
    expect(page.locator(".household .entity .value")).to_have_text(["Larch", "Quillon"])
    expect(page.locator(".household .entity .forbidden .value")).to_have_text("Larch")
    expect(page.locator(".faults .outcome")).to_have_text(["missed", "forbidden"])
    for label, words in {
        "chat, turn 2": "I: likes tea.",
        "chat, turn 1": "I'm at Larch.",
        "chat #2, turn 2": "I left for Quillon.",
    }.items():
        link = page.locator(".faults").get_by_role("link", name=label)
        link.press("Enter")
        expect(page.locator(".turns > :focus .said")).to_have_text(words)
        expect(page.locator(".turns > :focus")).to_be_in_viewport()
        page.go_back()
        expect(link).to_be_focused()
        expect(link).to_be_in_viewport()


def test_households_that_take_turns_each_show_their_own_requests(visit, tmp_path):
    names = ("a1", "b1", "a2")
    fixtures = [conversation(name, [f"{name}: my uncle Bob."], household=name[0]) for name in names]
    path, requests = live_page(tmp_path, fixtures)
    page = visit(path)
    for fold in page.get_by_role("button", name="Request").all():
        fold.click()
    sent = [request["messages"][-1]["content"] for request in requests]
    assert sorted(page.locator(".request pre").all_text_contents()) == sorted(sent)
