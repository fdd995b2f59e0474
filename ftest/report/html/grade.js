// Gold beside what each run extracted.

const QUESTION_TITLES = {
  statements: "Statements",
  placeholders: "Placeholders",
  immediate: "To ask now",
  banked: "To leave for later",
  remembered: "Remembered by the household",
};
const OUTCOME_WORDS = {
  ungrounded: "not in the turn",
  invented: "invented name",
  known: "already said",
  ended: "no longer held",
};

function wordFor(outcome) {
  return OUTCOME_WORDS[outcome] ?? outcome;
}

function classesOf(outcome) {
  return `.${outcome}${outcome === "failed" || report.faults.includes(outcome) ? ".fault" : ""}`;
}

function badge(outcome) {
  return el(`span.outcome${classesOf(outcome)}`, wordFor(outcome));
}

function gradeTable(passes, toWords) {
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
    return own.length > 0 && el("tbody", caption, ordered.map((row) => gradeRow(row, passes, toWords)));
  });
  const columns = el("tr", head.map((cell) => withAttributes(el("th", cell), { scope: "col" })));
  return el("table.grade", el("thead", columns), bodies);
}

function gradeRow(row, passes, toWords) {
  const standing = report.faults.includes(row.outcome) ? "not in gold" : "not counted";
  const gold = row.inGold ? claim(row.label, row.who) : el("small", standing);
  const cells = passes.map((pass, run) => {
    const cell = row.cells[run];
    if (!cell && !row.inGold) return el("td.empty");
    const turn = cell && turnOf(pass, row.key);
    const lead = turn && button("button.lead", `turn ${turn}`, () => toWords(run, row.key));
    const content = cell ? gradeCell(cell, pass, run) : el("small", pass?.graded ? "not scored" : "not graded");
    return el("td", el("div.cell", severalRuns && chip(run), el("div", content), lead));
  });
  const heading = withAttributes(el("th", gold), { scope: "row" });
  return withAttributes(el("tr", heading, cells), { "data-row": row.key, tabindex: -1 });
}

function gradeCell(row, pass, run) {
  const { outcome, inGold, label, who, why, detail, near, doubts = [], fact, places, remarks = [] } = row;
  // Of an extra, the mark's own words say more: they tell two people of one name apart.
  const extracted = inGold ? fact && claim(...fact) : claim(label, who);
  return [
    badge(outcome), " ",
    near && [badge("near"), " "],
    why && [el("span.reason", why), " "],
    extracted,
    detail && el("small.detail", detail),
    failureBehind(row, pass, run),
    places && el("small.detail", placeLinks(places, run, pass.repeat)),
    doubts.map(([gold, given]) => el("small.detail", "Is ", el("q", given), " the same as ", el("q", gold), "?")),
    remarks.map(([kind, text]) => el("small.detail", badge(kind), " ", text)),
  ];
}

/** The failed turn that a miss was said or due in. If its turn is not known, any of them may be the cause. */
function failureBehind(row, pass, run) {
  const failed = failedTurns(pass);
  if (row.outcome !== "missed" || row.question === "remembered" || !failed.length) return null;
  const turn = turnOf(pass, row.key);
  // Words that only bring the person up do not show where a statement was made.
  const located = row.question !== "statements" || spansOf(pass).some((span) => span.row === row.key && span.outcome);
  if (turn && located && !failed.includes(turn)) return null;
  const [verb, turns] = turn && located ? ["because ", [turn]] : ["perhaps because ", failed];
  return el("small.detail", verb, failureLinks(pass, run, turns));
}

function claim(label, who, when) {
  return el("span.claim", who && el("small", `${who}: `), el("code", label), when && el("small", ` ${when}`));
}
