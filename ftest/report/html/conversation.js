// One conversation: a line in the list and, once opened, its turns, its grade and its graph.

function conversationItem(conversation) {
  const opening = conversation.passes.flat()[0].turns.find((turn) => turn.speaker === "user");
  const outside = el("span.badge", "outside the filters");
  const summary = el(
    "summary",
    el("span.name", el("b", conversation.name), " ", outside, el("small", opening && textOf(opening).slice(0, 240))),
    el("span.tallies", conversation.passes.map(tally)),
  );
  const node = withAttributes(el("details.conversation", summary), { id: `talk-${conversation.id}` });
  whenToggled(node, (open) => changeView(conversation.id, open && firstView(conversation)));
  let body;
  const show = (view, matches) => {
    outside.hidden = matches;
    node.open = Boolean(view);
    if (!view) {
      body?.node.remove();
      body = undefined;
      return;
    }
    if (!body) node.append((body = conversationBody(conversation)).node);
    body.show(view);
  };
  const reveal = () => {
    node.scrollIntoView();
    takeFocus(summary);
    body?.revealWords();
  };
  return { node, show, reveal };
}

/** Gold items found, over all questions and repeats. */
function tally(repeats, run) {
  const sum = (key) => repeats.reduce((total, pass) => total + pass[key], 0);
  const graded = repeats.some((pass) => pass.graded);
  const faulty = repeats.some((pass) => pass.faulty);
  const score = [sum("gold") ? `${sum("found")}/${sum("gold")}` : "n/a", sum("extra") ? ` +${sum("extra")}` : ""];
  const outcome = faulty ? "missed" : graded ? "found" : "stored";
  const failed = repeats.flatMap(failedTurns).length;
  const words = graded ? score : repeats.length ? "no gold" : "not run";
  const node = el(
    "span.tally",
    severalRuns && chip(run),
    failed > 0 && el(`span.outcome${classesOf("failed")}`, `${failed} ${failed > 1 ? "turns" : "turn"} failed`),
    (graded || !failed) && el(`span.outcome${classesOf(outcome)}`, words),
  );
  if (graded) node.title = `${sum("found")} of ${sum("gold")} gold items found, ${sum("extra")} other faults`;
  return node;
}

/** What was filtered for, or else something that went wrong, since that is what the reader has come for. */
function firstView({ passes }) {
  const every = passes.flatMap((repeats, run) => repeats.map((pass) => ({ pass, run })));
  const { pass, run } =
    every.find(({ pass }) => pass.findings.includes(state.finding)) ?? every.find(({ pass }) => pass.faulty) ?? every[0];
  return { run: report.runs[run], repeat: `${pass.repeat}` };
}

function conversationBody(conversation) {
  const { id, passes, path, today, tags } = conversation;
  const runs = report.runs.filter((_, run) => passes[run].length);
  const repeats = [...new Set(passes.flat().map((pass) => pass.repeat))].sort((a, b) => a - b).map(String);
  const sections = el("div");
  const usual = firstView(conversation);
  let shown = {};
  let chooseWords;

  const revealWords = () =>
    goTo(sections.querySelector(".meaning:not(:empty), .turns > .chosen") ?? sections.querySelector("tr.chosen"));
  const actions = {
    toWords(run, row) {
      changeView(id, { ...shown, run: report.runs[run], row });
      revealWords();
    },
    toRow(row) {
      changeView(id, { ...shown, row });
      goTo(sections.querySelector("tr.chosen"));
    },
  };
  const runSwitch = switchOf("Run", runs, (run) => changeView(id, { ...shown, run }));
  const repeatSwitch = switchOf("Repeat", repeats, (repeat) => changeView(id, { ...shown, repeat }));

  const show = (view) => {
    const { run, repeat } = runs.includes(view.run) && repeats.includes(view.repeat) ? view : usual;
    if (run !== shown.run || repeat !== shown.repeat) {
      const chosen = passes.map((all) => all.find((pass) => `${pass.repeat}` === repeat));
      chooseWords = fillSections(sections, chosen, report.runs.indexOf(run), actions);
    } else if (view.row === shown.row) {
      return;
    }
    shown = { run, repeat, row: view.row };
    setSwitch(runSwitch, runs.indexOf(run));
    setSwitch(repeatSwitch, repeats.indexOf(repeat));
    chooseWords?.(view.row);
    for (const row of sections.querySelectorAll("[data-row]")) {
      row.classList.toggle("chosen", row.dataset.row === view.row);
    }
  };
  const about = el("small", [path, today && `today is ${today}`, ...tags].filter(Boolean).join(" \u00b7 "));
  const switches = [runs.length > 1 && runSwitch, repeats.length > 1 && repeatSwitch];
  return { node: el("div.body", el("div.about", about, switches), sections), show, revealWords };
}

/** The grade shows every run; the turns and the graph are the chosen one's. Returns what marks a row's words. */
function fillSections(sections, passes, run, actions) {
  const pass = passes[run];
  const heading = (title) => el("h3", title, severalRuns && [" ", chip(run)]);
  const graded = passes.some((each) => each?.rows.length);
  const grade = el("div", graded && [el("h3", "Gold beside extracted"), gradeTable(passes, actions.toWords)]);
  if (!pass) return sections.replaceChildren(el("p.note", "This run has no such repeat."), grade);
  const turns = turnList(run, pass, actions);
  const failed = failedTurns(pass);
  const failures = failed.length > 0 && el("p.note", failureLinks(pass, run, failed));
  sections.replaceChildren(
    el("div", neighbours(pass, run), heading("Turns"), failures, turns.node),
    grade,
    ...memorySections(pass, heading, "Graph"),
    el("div", pass.warnings.length > 0 && [heading("Warnings"), pass.warnings.map((text) => el("p.caution", text))]),
  );
  return turns.choose;
}

/** Its place in its household, with links to that and to the conversations on either side. */
function neighbours(pass, run) {
  const household = householdsById.get(pass.household);
  const ids = household?.memories[run]?.conversations ?? [];
  const at = ids.indexOf(pass.id);
  if (at < 0) return null;
  const beside = (word, id) => id && [`, ${word} `, conversationLink(conversationsById.get(id).name, id, run, pass.repeat)];
  const whole = householdLink(household.name, household.id, run);
  return el("p.note", whole, `: ${at + 1} of ${ids.length}`, beside("after", ids[at - 1]), beside("before", ids[at + 1]));
}

function memorySections({ graph, questions }, heading, title, run) {
  return [
    el("div", heading(title), graphPicture(graph, run)),
    el("div", questions.length > 0 && [heading("Open questions"), el("ol.asks", questions.map(askItem))]),
  ];
}
