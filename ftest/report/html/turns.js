// The turns of one pass, with the words of each fact marked. A span is [row, outcome, turn, ...claim], and
// each piece of a turn lists the spans that cover it, the most urgent first.

function textOf(turn) {
  return turn.pieces.map(([words]) => words).join("");
}

function spansOf(pass) {
  return pass.spans.map(([row, outcome, turn, ...claim]) => ({ row, outcome, turn, claim }));
}

function failedTurns(pass) {
  return pass.turns.filter((turn) => turn.failures).map((turn) => turn.number);
}

function failureLinks(pass, run, turns) {
  const link = (turn) => conversationLink(`turn ${turn} failed`, pass.id, run, pass.repeat, `turn${turn}`);
  return turns.map((turn, at) => [at > 0 && ", ", link(turn)]);
}

/** The turn of a row's words; failing that, the one in which it was extracted, asked or due. */
function turnOf(pass, key) {
  pass.turnOfRow ??= new Map([
    ...pass.turns.map(({ number }) => [`turn${number}`, number]),
    ...pass.rows.map((row) => [row.key, row.turn]),
    ...spansOf(pass).map(({ row, turn }) => [row, turn]),
  ]);
  return pass.turnOfRow.get(key);
}

/** `actions` are what a reader can do: `toWords(run, row)` and `toRow(row)`. */
function turnList(run, pass, actions) {
  const spans = spansOf(pass);
  const toWords = (row) => actions.toWords(run, row);
  const turns = pass.turns.map((turn) => turnItem(turn, spans, exchange(run, pass, turn), toWords));
  const choose = (key) => {
    const number = key && turnOf(pass, key);
    for (const turn of turns) {
      const beside = turn.choose(key);
      const here = number && turn.number === number;
      const wholeTurn = key === `turn${number}`;
      turn.node.classList.toggle("chosen", Boolean(here && wholeTurn));
      const keys = here && !wholeTurn ? [...new Set([key, ...beside])] : [];
      turn.meaning.replaceChildren(...keys.map((one) => meaningOf(one, pass, run, spans, actions)));
    }
  };
  return { node: el("ol.turns", turns.map(({ node }) => node)), choose };
}

function turnItem(turn, spans, answer, toWords) {
  const pieces = turn.pieces.map(([text, over], at) => {
    const covering = over.map((index) => spans[index]);
    const next = turn.pieces[at + 1]?.[1] ?? [];
    const ending = over.filter((index) => !next.includes(index)).map((index) => spans[index]);
    return { covering, node: markedWords(text, covering, toWords), signs: signsOf(ending) };
  });
  const meaning = withAttributes(el("div.meaning"), { "aria-live": "polite" });
  const node = el(
    `li.${turn.speaker}`,
    el("small", turn.number ? `turn ${turn.number}` : turn.speaker, turn.name && el("span.speaker", turn.name)),
    el(
      "div",
      withAttributes(el("p.said", pieces.map((piece) => [piece.node, piece.signs])), { dir: "auto" }),
      meaning,
      turn.failures?.map((text) => el("p.caution.failure", text)),
      turn.unreached && el("small", "Not extracted."),
      turn.asks && el("ul.asked", turn.asks.map(askItem)),
      turn.number && answer,
    ),
  );
  /** Returns the rows that are marked on the same words. */
  const choose = (key) =>
    pieces.flatMap((piece) => {
      const chosen = piece.covering.some(({ row }) => row === key);
      piece.node.classList.toggle("chosen", chosen);
      return chosen ? piece.covering.filter(({ outcome }) => outcome).map(({ row }) => row) : [];
    });
  return { node, number: turn.number, meaning, choose };
}

function markedWords(text, [worst], toWords) {
  if (!worst?.outcome) return el("span", text);
  // Not a <button>, which could not break across lines.
  const mark = withAttributes(el(`mark${classesOf(worst.outcome)}`, text), { role: "button", tabindex: 0 });
  mark.addEventListener("click", () => getSelection().isCollapsed && toWords(worst.row));
  mark.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toWords(worst.row);
  });
  return mark;
}

/** The style sheet writes these, so that a turn is copied as it was said. */
function signsOf(ending) {
  const outcomes = new Set(ending.map(({ outcome }) => outcome).filter(Boolean));
  if (outcomes.size > 1) outcomes.delete("stored");
  return [...outcomes].map((outcome) =>
    withAttributes(el(`span.sign${classesOf(outcome)}`), { "data-word": wordFor(outcome) }),
  );
}

function meaningOf(key, pass, run, spans, actions) {
  const row = pass.rows.find((one) => one.key === key);
  if (!row) return el("div", badge("stored"), " ", claim(...spans.find((span) => span.row === key).claim));
  const kind = row.question === "statements" ? "Gold" : QUESTION_TITLES[row.question];
  const gold = row.inGold && el("p", el("small", el("b", kind), " "), claim(row.label, row.who));
  const toRow = button("button.lead", "its row", () => actions.toRow(key));
  return el("div.cell", el("div", gold, gradeCell(row, pass, run)), toRow);
}

function askItem([priority, question, who]) {
  const now = priority === "immediate";
  return el("li", el(`span.outcome.${now ? "now" : "stored"}`, priority), " ", question, " ", el("small", who));
}
