// What was sent for a turn and what came back. A turn's message is held as edits of the one before, so that
// the page grows only with the turns; core/results/run.py writes them.

function messageOf(run, pass, wanted) {
  const earlier = report.conversations
    .flatMap((conversation) => conversation.passes[run])
    .filter(({ repeat, household }) => repeat === pass.repeat && household === pass.household)
    .filter(({ position }) => position <= pass.position)
    .sort((a, b) => a.position - b.position);
  let lines = [];
  for (const turn of earlier.flatMap(({ turns }) => turns).filter(({ prompt }) => prompt)) {
    lines = turn.prompt.flatMap((edit) => (typeof edit === "string" ? edit : lines.slice(...edit)));
    if (turn === wanted) break;
  }
  return lines.join("\n");
}

function quoted(title, text) {
  return el("div", el("h4", title), el("pre", text || el("i", "empty")));
}

function requestParts(run, pass, turn) {
  const { messages, fields } = report.requests[run];
  const sent = [...new Map([...fields, ...(turn.changed ?? [])])].filter(([, value]) => value !== null);
  const before = () => el("div", messages.map(({ role, content }) => quoted(role, content)));
  const settings = () => el("pre", sent.map(([key, value]) => `${key}: ${value}`).join("\n"));
  return el(
    "div.request",
    sent.length > 0 && lazyDetails("details", "Settings and schema", settings),
    messages.length > 0 && lazyDetails("details", "The messages that every request begins with", before),
    quoted("This turn's message", messageOf(run, pass, turn)),
  );
}

function failedTry([message, reasoning, reply]) {
  return el("div", el("p", message), reasoning && quoted("Reasoning", reasoning), quoted("Raw reply", reply));
}

/** A row of buttons, each of which unfolds one part beneath the row. */
function exchange(run, pass, turn) {
  const parts = [
    ["Request", turn.prompt, () => requestParts(run, pass, turn)],
    ["Failed try", turn.tries, () => el("div", turn.tries.map(failedTry))],
    ["Reasoning", turn.reasoning, () => quoted("Reasoning", turn.reasoning)],
    ["Raw reply", turn.reply, () => quoted("Raw reply", turn.reply)],
    ["Result", turn.result, () => quoted("Result", turn.result)],
  ].filter(([, held]) => held !== undefined);
  const holders = parts.map(([name]) =>
    withAttributes(el("div"), { role: "group", "aria-label": name, hidden: "" }),
  );
  const buttons = parts.map(([name, , content], at) => {
    const toggle = button("button.fold", name, () => {
      if (!holders[at].firstChild) holders[at].append(content());
      holders[at].hidden = !holders[at].hidden;
      toggle.setAttribute("aria-expanded", !holders[at].hidden);
    });
    return withAttributes(toggle, { "aria-expanded": false });
  });
  return el("div.exchange", el("div.folds", buttons, turn.cost && el("small.cost", turn.cost)), holders);
}
