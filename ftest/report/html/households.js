// The households, and the chosen one: its conversations in order, its stale and lost facts, and its memory.

const households = document.getElementById("households");
const conversationsById = new Map(report.conversations.map((conversation) => [conversation.id, conversation]));
const householdsById = new Map(report.households.map((household) => [household.id, household]));
const householdView = el("div.household");
let householdShown;

const runsOf = ({ memories }) => report.runs.filter((_, run) => memories[run]);

/** Its conversations in one run, each with its pass of the first repeat. */
function membersOf(household, run) {
  return (household.memories[run]?.conversations ?? []).map((id) => {
    const conversation = conversationsById.get(id);
    return { ...conversation, pass: conversation.passes[run][0] };
  });
}

const householdLinks = report.households.map((household) => {
  const passes = report.runs.map((_, run) => membersOf(household, run).map(({ pass }) => pass));
  const faulty = passes.findIndex((own) => own.some((pass) => pass.faulty));
  const run = faulty >= 0 ? faulty : passes.findIndex((own) => own.length);
  return householdLink([el("b", household.name), passes.map(tally)], household.id, run);
});
households.append(el("div.scroll.choices", householdLinks), householdView);
households.hidden = !report.households.length;

function showHousehold() {
  const [id, letter] = state.household.split(".");
  const household = householdsById.get(id);
  const runs = household ? runsOf(household) : [];
  const chosen = runs.includes(letter) ? letter : runs[0];
  if (householdShown?.id !== id) {
    householdLinks.forEach((link, at) => (link.ariaCurrent = report.households[at] === household ? "true" : null));
    const runSwitch = switchOf("Run", runs, (run) => change({ household: `${id}.${run}`, at: "household" }));
    const close = button("button.lead", "close", () => {
      change({ household: "", at: "household" });
      takeFocus(householdLinks[report.households.indexOf(household)]);
    });
    householdShown = { id, runSwitch, sections: el("div") };
    const repeated = household && report.conversations.some(({ passes }) => passes.some((own) => own.length > 1));
    const about = el("div.about", el("small", repeated && "From the first repeat."), runs.length > 1 && runSwitch, close);
    householdView.replaceChildren(...(household ? [about, householdShown.sections] : []));
  }
  if (!household || householdShown.run === chosen) return;
  householdShown.run = chosen;
  setSwitch(householdShown.runSwitch, runs.indexOf(chosen));
  householdShown.sections.replaceChildren(...householdSections(household, report.runs.indexOf(chosen)));
}

function householdSections(household, run) {
  const heading = (title) => el("h3", title, severalRuns && [" ", chip(run)]);
  const members = membersOf(household, run);
  const lines = members.map(({ id, name, today, pass }) =>
    el("li", el("div", el("span.name", conversationLink(name, id, run, 1), " ", el("small", today)), tally([pass], run))),
  );
  const faults = members.map((member) => memoryFaults(member, run)).filter(Boolean).reverse();
  const graded = members.some(({ pass }) => pass.rows.some((row) => row.question === "remembered"));
  const noFaults = el("p.note", graded ? "None." : "The whole memory was not graded.");
  return [
    el("div", heading("Conversations, in order"), el("ol.members", lines)),
    el("div.faults", heading("Stale and lost facts"), faults.length ? faults : noFaults),
    ...memorySections(household.memories[run], heading, "What the memory holds at the end", run),
  ];
}

/** What was wrong with the whole memory after one conversation. A forbidden fact is not listed again as extra. */
function memoryFaults({ id, name, pass }, run) {
  const rows = pass.rows.filter((row) => row.question === "remembered" && report.faults.includes(row.outcome));
  const factOf = (row) => JSON.stringify([row.who, row.fact ?? row.label]);
  const forbidden = new Set(rows.filter((row) => row.outcome === "forbidden").map(factOf));
  const others = rows.filter((row) => row.outcome === "extra" && !forbidden.has(factOf(row)));
  const lines = [...rows.filter((row) => row.outcome !== "extra"), ...others].map((row) => {
    const content = el("div", row.inGold && claim(row.label, row.who), gradeCell(row, pass, run));
    return el("li.cell", content, el("small", conversationLink("its row", id, run, 1, row.key)));
  });
  return lines.length > 0 && [el("h4", `After ${name}`), el("ul", lines)];
}
