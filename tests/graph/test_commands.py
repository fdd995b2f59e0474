"""`ftest cypher` and `ftest load`, as a user runs them."""

import pytest

from tests.graph.database import Database
from tests.support import ROOT, MockModel, birthday, completion, conversation, free_port, ftest, write

STARTERS = sorted((ROOT / "fixtures").glob("0[123]-*.json"))
EXPECTED = ROOT / "cypher" / "expected"
STOPS_AT_THE_SECOND = """
def extract(context):
    if context.text == "second":
        raise KeyboardInterrupt
    return {"statements": [{"subject": "user", "predicate": "note", "value": "x"}]}
"""


def recording(path, day, name="conversation", text="Dates."):
    path.parent.mkdir(exist_ok=True)
    return write(path, conversation(name, [text], recorded=[birthday("my husband", day)]))


def load(database, *args, status=0, **options):
    done = ftest("load", "-dsn", database.dsn, "-graph", database.name, *args, **options)
    assert done.returncode == status, done.stderr
    return done


def days(database):
    return sorted(value for _, _, value in database.facts())


def test_expected_holds_each_starter_fixtures_gold_compiled():
    compiled = {f"{path.stem}.cypher": ftest("cypher", "-gold", path).stdout for path in STARTERS}
    assert len(compiled) == 3
    stored = {path.name: path.read_text("utf-8") for path in EXPECTED.iterdir()}
    assert stored == compiled, "cypher/expected is stale: CONTRIBUTING.md says how to regenerate it"


def test_the_picture_in_the_docs_is_the_real_export():
    picture = ftest("cypher", "-gold", "-format", "mermaid", STARTERS[2]).stdout
    assert f"```mermaid\n{picture}```" in (ROOT / "docs" / "graph.md").read_text("utf-8"), picture


def test_the_expected_files_build_the_graph_that_load_builds(database):
    database.sql(f"SELECT create_graph('{database.name}')")
    lines = [line for path in EXPECTED.iterdir() for line in path.read_text("utf-8").splitlines()]
    database.sql(*(database.wrapped(line[:-1]) for line in lines if not line.startswith("//")))
    printed = database.contents()
    assert [
        line.endswith(", unchanged") for line in load(database, "-gold", *STARTERS).stdout.splitlines()
    ] == [True] * 3
    database.drop()
    load(database, "-gold", *STARTERS)
    assert database.contents() == printed


def test_psql_runs_the_script_as_it_is(database, tmp_path):
    paths = [recording(tmp_path / "a.json", "August 8th"), recording(tmp_path / "b.json", "03-14")]
    database.psql(ftest("cypher", "-sql", "-replay", "-graph", database.name, *paths).stdout * 2)
    assert days(database) == ["03-14", "08-08"]


def test_namesakes_loaded_on_different_days_stay_apart_and_reload_from_any_folder(database, tmp_path):
    first, second = tmp_path / "may" / "conversation.json", tmp_path / "june" / "conversation.json"
    for path, day in ((first, "01-01"), (second, "02-02")):
        load(database, "-replay", recording(path, day).name, cwd=path.parent)
    recording(second, "03-03", text="Other dates.")
    load(database, "-replay", "june/conversation.json", cwd=tmp_path)
    assert days(database) == ["01-01", "03-03"]
    assert load(database, "-replay", second, first).stdout.count("2 nodes and 1 edge in graph") == 2
    load(database, "-replay", recording(first, "01-01", name="renamed"))
    assert days(database) == ["01-01", "03-03"]


def test_nameless_rows_reload_from_any_folder(database, tmp_path):
    rows = [
        {"turns": conversation("", [day], recorded=[birthday("my kid", day)])["turns"]}
        for day in ("01-01", "02-02")
    ]
    load(database, "-replay", write(tmp_path / "rows.jsonl", rows))
    load(database, "-replay", "rows.jsonl", cwd=tmp_path)
    assert days(database) == ["01-01", "02-02"]


def test_namesakes_taken_together_and_then_apart_stand_once(database, tmp_path):
    paths = [
        write(tmp_path / f"{n}.json", conversation("conversation", [who], recorded=[birthday(who, day)]))
        for n, (who, day) in enumerate([("my husband", "01-01"), ("my aunt", "02-02")])
    ]
    for args in (paths, ["-together", *paths], paths[1:], paths[:1]):
        load(database, "-replay", *args)
        assert days(database) == ["01-01", "02-02"]
    assert database.ask("MATCH (p:Person) RETURN count(p)") == [2]


def test_a_saved_run_is_the_same_conversation_as_its_fixture(database, tmp_path):
    recording(tmp_path / "talks" / "a.json", "01-01")
    ftest("run", "-replay", "-o", "../run.json", "a.json", cwd=tmp_path / "talks")
    load(database, "-replay", tmp_path / "talks" / "a.json")
    assert load(database, "run.json", cwd=tmp_path).stdout.endswith(", unchanged\n")


@pytest.mark.parametrize(("flags", "after"), [([], ["01-01", "05-05"]), (["-together"], ["01-01"])])
def test_a_conversation_cut_short_is_never_loaded(database, tmp_path, flags, after):
    def reply(request):
        if request["messages"][-1]["content"].rstrip().endswith("Down."):
            return 404, {"error": {"message": "gone"}}
        return 200, completion(birthday("my husband", "05-05"))

    load(database, "-replay", recording(tmp_path / "b.json", "01-01", name="b"))
    write(tmp_path / "a.json", conversation("a", ["Fine."]))
    write(tmp_path / "b.json", conversation("b", ["Fine.", "Down."]))
    with MockModel(reply) as model:
        done = load(database, "-jobs", 1, *flags, tmp_path, model=model, status=1)
    assert "left out" in done.stderr
    assert days(database) == after


def test_after_ctrl_c_nothing_is_loaded(database, tmp_path):
    write(tmp_path / "stop.py", STOPS_AT_THE_SECOND)
    paths = [recording(tmp_path / f"{name}.json", "01-01", name, text=name) for name in ("first", "second")]
    load(database, "-together", "-extractor", "stop:extract", *paths, cwd=tmp_path, status=130)
    assert not database.exists()


def test_a_turn_that_the_model_fails_gives_exit_1_and_the_rest_of_the_queries(tmp_path):
    replies = iter([birthday("my husband", "05-05"), "no JSON today", "nor now"])
    with MockModel.answering(lambda _: next(replies)) as model:
        done = ftest("cypher", write(tmp_path / "a.json", conversation("a", ["One.", "Two."])), model=model)
    assert (done.returncode, '"05-05"' in done.stdout) == (1, True)


def test_a_saved_run_with_a_failed_turn_says_so(tmp_path):
    with MockModel.answering("no JSON today") as model:
        ftest("run", "-o", tmp_path / "run.json", recording(tmp_path / "a.json", "01-01"), model=model)
    done = ftest("cypher", tmp_path / "run.json")
    assert (done.returncode, "conversation failed at turn 1" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("dsn_text", "graph", "cause"),
    [
        ("postgresql://me:s3cret@127.0.0.1:{}/db", "facts", "cannot connect"),
        ("host=127.0.0.1 port={} password=my s3cret", "facts", "-dsn is neither"),
        ("postgresql://me:my@s3cret@127.0.0.1:{}/db", "facts", "percent-encode"),
        ("postgresql://me:s3cret/x@127.0.0.1:{}/db", "facts", "percent-encode"),
        ("postgresql://me:s3cret%zz@127.0.0.1:{}/db", "facts", "percent-encode"),
        ("mysql://me:s3cret@127.0.0.1:{}/db", "facts", "-dsn is neither"),
        ("postgresql://me:s3cret@127.0.0.1:{}/db", "my graph", "bad graph name"),
    ],
)
def test_an_unusable_database_is_one_line_without_the_password_before_any_model_call(
    tmp_path, dsn_text, graph, cause
):
    with MockModel.answering(birthday("my husband", "05-05")) as model:
        unusable = Database(dsn_text.format(free_port()), graph)
        done = load(unusable, recording(tmp_path / "a.json", "01-01"), model=model, status=2)
    [line] = done.stderr.splitlines()
    assert (cause in line, "s3cret" in line, model.requests) == (True, False, [])


def test_bad_input_creates_no_graph(database, tmp_path):
    load(database, "-replay", write(tmp_path / "a.json", "{"), status=2)
    assert not database.exists()


def test_a_schema_that_is_no_graph_is_refused(database, tmp_path):
    database.sql(f'CREATE SCHEMA "{database.name}"')
    done = load(database, "-replay", recording(tmp_path / "a.json", "01-01"), status=2)
    database.sql(f'DROP SCHEMA "{database.name}"')
    assert "already exists" in done.stderr


@pytest.mark.parametrize(
    ("form", "start"), [("graphml", "<?xml"), ("Mermaid", "flowchart"), ("sql", "\\set")]
)
def test_other_formats(tmp_path, form, start):
    assert ftest(
        "cypher", "-replay", "-format", form, recording(tmp_path / "a.json", "01-01")
    ).stdout.startswith(start)


@pytest.mark.parametrize(
    ("facts", "value", "limit"),
    [(500, "a", None), (501, "a", "maxEdges"), (450, "long " * 15, "maxTextSize")],
)
def test_a_picture_too_large_for_mermaid_comes_with_a_warning(tmp_path, facts, value, limit):
    notes = [{"subject": "user", "predicate": "likes", "value": f"{value}{n}"} for n in range(facts)]
    path = write(tmp_path / "a.json", conversation("a", ["Much."], recorded=[{"statements": notes}]))
    done = ftest("cypher", "-replay", "-format", "mermaid", path)
    assert (done.returncode, done.stdout.count("-->")) == (0, facts)
    assert limit in done.stderr if limit else "Mermaid" not in done.stderr


@pytest.mark.parametrize(
    "flags", [["-format", "dot"], ["-sql", "-format", "mermaid"], ["-model", "a", "-model", "b"]]
)
def test_flags_that_make_no_sense_are_refused(tmp_path, flags):
    done = ftest("cypher", "-replay", *flags, recording(tmp_path / "a.json", "01-01"))
    assert (done.returncode, done.stdout) == (2, "")
