// The list of conversations and its filters. Only a page of them is in the document at a time.

const PAGE = 50;
const SCORE_KEY = " A score is the gold items found over all questions; +N counts the other faults.";
const [filters, search, count, list, more] = ["filters", "search", "count", "list", "more"].map((id) =>
  document.getElementById(id),
);
const anyGraded = report.conversations.some((conversation) => conversation.passes.flat().some((pass) => pass.graded));

const KINDS = [
  { value: "", name: "All", test: () => true },
  { value: "misses", name: "Misses", test: ({ passes }) => passes.flat().some((pass) => pass.faulty) },
  { value: "differ", name: "Runs differ", test: ({ differs }) => differs },
  { value: "unstable", name: "Unstable", test: ({ unstable }) => unstable },
].filter(({ test }, index) => index < 2 || report.conversations.some(test));

/** For each filter that is a choice, the values under which a conversation is listed. */
const LISTED_UNDER = {
  show: (conversation) => KINDS.filter(({ test }) => test(conversation)).map(({ value }) => value),
  finding: ({ passes }) => passes.flat().flatMap((pass) => pass.findings),
  tag: ({ tags }) => tags,
};
for (const conversation of report.conversations) {
  const entries = Object.entries(LISTED_UNDER).map(([key, values]) => [key, new Set(["", ...values(conversation)])]);
  conversation.under = Object.fromEntries(entries);
}

const items = new Map(); // by id, of the conversations in the document
let listed = PAGE;
let listedFor = "";

const searchable = (text) => text.normalize("NFKC").toLowerCase();
const figure = (number) => number.toLocaleString("en");

function searchText(conversation) {
  const passes = conversation.passes.flat();
  conversation.searchText ??= searchable([
    conversation.name,
    conversation.path,
    ...passes[0].turns.map(textOf),
    ...passes.flatMap((pass) => pass.rows.map((row) => [row.label, row.who, row.why, row.detail].join(" "))),
    ...passes.flatMap((pass) => pass.graph.flatMap((node) => node.lines.map((l) => `${l.predicate}=${l.value}`))),
  ].join("\n"));
  return conversation.searchText;
}

function matching(butFor) {
  const wanted = searchable(state.search.trim());
  const keys = Object.keys(LISTED_UNDER).filter((key) => key !== butFor);
  return report.conversations.filter(
    (conversation) =>
      keys.every((key) => conversation.under[key].has(state[key])) &&
      (!wanted || searchText(conversation).includes(wanted)),
  );
}

/** How many conversations each value would list, with the other filters as they are. */
function counter(key) {
  const counts = new Map();
  for (const { under } of matching(key)) {
    for (const value of under[key]) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return (value) => figure(counts.get(value) ?? 0);
}

function valuesOf(key) {
  return [...new Set(report.conversations.flatMap(({ under }) => [...under[key]]))].filter(Boolean).sort();
}

const kindLabels = KINDS.map(({ name }) => [name, " ", el("small")]);
const kinds = fillSwitch(document.getElementById("kinds"), kindLabels, (at) => change({ show: KINDS[at].value }));
const menus = ["finding", "tag"].map((key) => {
  const menu = document.getElementById(key);
  for (const value of valuesOf(key)) menu.append(new Option(value, value));
  menu.hidden = menu.length === 1;
  menu.addEventListener("change", () => change({ [key]: menu.value }));
  return menu;
});

function showFilters() {
  // An address from another page may name a value that this one lacks.
  if (!KINDS.some(({ value }) => value === state.show)) state.show = "";
  for (const menu of menus) {
    if (![...menu.options].some(({ value }) => value === state[menu.id])) state[menu.id] = "";
  }
  setSwitch(kinds, KINDS.findIndex(({ value }) => value === state.show));
  const ofKind = counter("show");
  kinds.querySelectorAll("small").forEach((small, at) => (small.textContent = ofKind(KINDS[at].value)));
  for (const menu of menus) {
    const ofValue = counter(menu.id);
    for (const option of [...menu.options].slice(1)) option.text = `${option.value} (${ofValue(option.value)})`;
    menu.value = state[menu.id];
  }
  if (search.value !== state.search) search.value = state.search;
}

/** An open conversation stays in its place, whatever the filters say and however far down it is. */
function showList() {
  showFilters();
  const chosen = JSON.stringify([state.show, state.finding, state.tag, state.search]);
  if (chosen !== listedFor) [listed, listedFor] = [PAGE, chosen];
  const matches = matching();
  const [wanted, onPage] = [new Set(matches), new Set(matches.slice(0, listed))];
  const shown = report.conversations.filter((one) => onPage.has(one) || state.open.has(one.id));
  arrange(shown);
  for (const one of shown) items.get(one.id).show(viewOf(one.id), wanted.has(one));

  const kept = shown.filter((one) => !wanted.has(one)).length;
  const besides = kept ? `, and ${kept} kept open` : "";
  count.textContent = `${figure(matches.length)} of ${figure(report.conversations.length)}${besides}.`;
  count.append(anyGraded ? SCORE_KEY : "");
  const left = matches.length - (shown.length - kept);
  more.hidden = !left;
  more.textContent = `Show ${Math.min(left, PAGE)} more (${figure(left)} left)`;
}

/** Those that stay are not moved, so they keep their focus and whatever is unfolded in them. */
function arrange(conversations) {
  const ids = new Set(conversations.map(({ id }) => id));
  for (const [id, { node }] of items) {
    if (ids.has(id)) continue;
    node.remove();
    items.delete(id);
  }
  let next = list.firstChild;
  for (const conversation of conversations) {
    if (items.has(conversation.id)) {
      next = next.nextSibling;
    } else {
      items.set(conversation.id, conversationItem(conversation));
      list.insertBefore(items.get(conversation.id).node, next);
    }
  }
}

search.addEventListener("input", () => change({ search: search.value }, "typing"));
search.addEventListener("keydown", ({ key }) => {
  const first = key === "Enter" && matching()[0];
  if (first) changeView(first.id, state.open.get(first.id) ?? firstView(first));
});
more.addEventListener("click", () => {
  const next = matching()[listed];
  listed += PAGE;
  showList();
  items.get(next.id).node.firstChild.focus();
});
filters.hidden = false;
