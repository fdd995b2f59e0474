// One conversation: a line in the list and, once opened, its turns, its grade and its graph.

const QUESTION_TITLES = {
  statements: "Statements",
  placeholders: "Placeholders",
  immediate: "To ask now",
  banked: "To leave for later",
};
const OUTCOME_WORDS = { ungrounded: "not in the turn", invented: "invented name" };

function conversationItem(conversation) {
  const opening = conversation.passes.flat()[0].turns.find((turn) => turn.speaker === "user");
  const summary = [
    el("span.name", el("b", conversation.name), el("small", opening && textOf(opening).slice(0, 240))),
    el("span.tallies", conversation.passes.map(tally)),
  ];
  return lazyDetails("details.conversation", summary, () => conversationBody(conversation));
}

function textOf(turn) {
  return turn.pieces.map(([words]) => words).join("");
}

/** Gold items found, over all questions and repeats. */
function tally(repeats, run) {
  const sum = (key) => repeats.reduce((total, pass) => total + pass[key], 0);
  const graded = repeats.some((pass) => pass.graded);
  const faulty = repeats.some((pass) => pass.faulty);
  const score = [sum("gold") ? `${sum("found")}/${sum("gold")}` : "n/a", sum("extra") ? ` +${sum("extra")}` : ""];
  const state = faulty ? "missed" : graded ? "found" : "stored";
  const words = graded ? score : faulty ? "failed" : repeats.length ? "no gold" : "not run";
  const node = el("span.tally", severalRuns && chip(run), el(`span.outcome.${state}`, words));
  if (graded) node.title = `${sum("found")} of ${sum("gold")} gold items found, ${sum("extra")} extra`;
  return node;
}

function conversationBody(conversation) {
  const { passes, path, today, tags } = conversation;
  const runs = passes.flatMap((repeats, run) => (repeats.length ? [run] : []));
  const repeats = [...new Set(passes.flat().map((pass) => pass.repeat))].sort((a, b) => a - b);
  // Open on something that went wrong, since that is what the reader has come for.
  let run = runs.find((index) => passes[index].some((pass) => pass.faulty)) ?? runs[0];
  let { repeat } = passes[run].find((pass) => pass.faulty) ?? passes[run][0];
  const view = el("div");
  const show = () => {
    const chosen = passes.map((all) => all.find((pass) => pass.repeat === repeat));
    view.replaceChildren(...passSections(chosen, run));
  };
  show();
  const about = el("small", [path, today && `today is ${today}`, ...tags].filter(Boolean).join(" \u00b7 "));
  const switches = [
    runs.length > 1 && switchOf("Run", runs.map((index) => `Run ${report.runs[index]}`), runs.indexOf(run), (at) => {
      run = runs[at];
      show();
    }),
    repeats.length > 1 && switchOf("Repeat", repeats.map((n) => `Repeat ${n}`), repeats.indexOf(repeat), (at) => {
      repeat = repeats[at];
      show();
    }),
  ];
  return el("div.body", el("div.about", about, switches), view);
}

/** The grade shows every run; the turns and the graph are those of the chosen one. */
function passSections(passes, run) {
  const pass = passes[run];
  const heading = (title) => el("h3", title, severalRuns && [" ", chip(run)]);
  const grade = passes.some((each) => each?.rows.length) && [el("h3", "Gold beside extracted"), gradeTable(passes)];
  if (!pass) return [el("div", el("p.note", "This run has no such repeat."), grade)];
  return [
    el("div", heading("Turns"), el("ol.turns", pass.turns.map(turnItem)), highlightKey(pass)),
    el("div", grade),
    el("div", heading("Graph"), graphPicture(pass.graph)),
    el("div", pass.questions.length > 0 && [heading("Open questions"), el("ol.asks", pass.questions.map(askItem))]),
    el("div", pass.warnings.length > 0 && [heading("Warnings"), pass.warnings.map((text) => el("p.caution", text))]),
  ];
}

function turnItem(turn) {
  const words = turn.pieces.map(([text, outcome, labels]) =>
    outcome ? withAttributes(el(`mark.${outcome}`, text), { title: labels }) : text,
  );
  return el(
    `li.${turn.speaker}`,
    el("small", turn.speaker),
    el(
      "div",
      withAttributes(el("p.said", words), { dir: "auto" }),
      turn.failures?.map((text) => el("p.caution", text)),
      turn.result && lazyDetails("details", "Result", () => el("pre", turn.result)),
    ),
  );
}

function highlightKey(pass) {
  const used = new Set(pass.turns.flatMap((turn) => turn.pieces.map(([, outcome]) => outcome)));
  const entries = ["found", "missed", "extra", "stored"].filter((outcome) => used.has(outcome));
  const samples = entries.map((outcome) => [" ", el(`mark.${outcome}`, outcome)]);
  return entries.length > 0 && el("p.note.key", "Source spans:", samples);
}

function askItem([priority, who, question]) {
  return el("li", el(`span.outcome.${priority === "immediate" ? "now" : "stored"}`, priority), " ", question, " ", el("small", who));
}

function gradeTable(passes) {
  const rows = new Map();
  passes.forEach((pass, run) => {
    for (const row of pass?.rows ?? []) {
      if (!rows.has(row.key)) rows.set(row.key, { ...row, cells: [] });
      rows.get(row.key).cells[run] = row;
    }
  });
  const head = ["gold", ...passes.map((_, run) => (severalRuns ? [chip(run), " extracted"] : "extracted"))];
  const bodies = Object.entries(QUESTION_TITLES).map(([question, title]) => {
    const own = [...rows.values()].filter((row) => row.question === question);
    const ordered = [...own.filter((row) => row.inGold), ...own.filter((row) => !row.inGold)];
    const caption = el("tr.caption", withAttributes(el("th", title), { colspan: head.length, scope: "rowgroup" }));
    return own.length > 0 && el("tbody", caption, ordered.map((row) => gradeRow(row, passes)));
  });
  const columns = el("tr", head.map((cell) => withAttributes(el("th", cell), { scope: "col" })));
  return el("table.grade", el("thead", columns), bodies);
}

function gradeRow(row, passes) {
  const onlyACaution = row.outcome === "unsure" || row.outcome === "ungrounded";
  const gold = row.inGold ? claim(row.label, row.who) : el("small", onlyACaution ? "not counted" : "not in gold");
  const cells = passes.map((pass, run) => {
    const cell = row.cells[run];
    if (!cell && !row.inGold) return el("td.empty");
    const content = cell ? gradeCell(cell) : el("small", pass?.graded ? "not scored" : "not graded");
    return el("td", el("div.cell", severalRuns && chip(run), el("div", content)));
  });
  return el("tr", withAttributes(el("th", gold), { scope: "row" }), cells);
}

function gradeCell({ outcome, inGold, label, who, why, detail, fact, remarks = [] }) {
  const extracted = fact ? claim(...fact) : !inGold && claim(label, who);
  // For gold, a detail only describes the extracted statement, which is shown whole.
  const notes = [!(fact && inGold) && detail, ...remarks].filter(Boolean).join("; ");
  return [
    el(`span.outcome.${outcome}`, OUTCOME_WORDS[outcome] ?? outcome), " ",
    why && [el("span.why", why), " "],
    extracted,
    notes && [" ", el("small", `(${notes})`)],
  ];
}

function claim(label, who, when) {
  return el("span.claim", who && el("small", `${who}: `), el("code", label), when && el("small", ` ${when}`));
}
