// The list of conversations and its filters. Only a page of them is in the document at a time.

const PAGE = 50;
const OPENED_UP_TO = 3;
const SCORE_KEY = ". A score is the gold items found over all questions; +N is what is extra or invented.";
const [filters, tagChoice, search, count, list, more] = ["filters", "tag", "search", "count", "list", "more"].map(
  (id) => document.getElementById(id),
);

const kinds = [
  ["All", () => true],
  ["Misses", (conversation) => conversation.passes.flat().some((pass) => pass.faulty)],
  ["Runs differ", (conversation) => conversation.differs],
  ["Unstable", (conversation) => conversation.unstable],
].filter(([, test], index) => index < 2 || report.conversations.some(test));
const anyGraded = report.conversations.some((conversation) => conversation.passes.flat().some((pass) => pass.graded));
let kind = 0;
let matching = [];

function searchText(conversation) {
  const passes = conversation.passes.flat();
  conversation.searchText ??= [
    conversation.name,
    conversation.path,
    ...passes[0].turns.map(textOf),
    ...passes.flatMap((pass) => pass.rows.map((row) => [row.label, row.who, row.why].join(" "))),
    ...passes.flatMap((pass) => pass.graph.flatMap((node) => node.lines.map((l) => `${l.predicate}=${l.value}`))),
  ].join("\n").toLowerCase();
  return conversation.searchText;
}

function applyFilters() {
  const wanted = search.value.trim().toLowerCase();
  matching = report.conversations.filter(
    (conversation) =>
      kinds[kind][1](conversation) &&
      (!tagChoice.value || conversation.tags.includes(tagChoice.value)) &&
      (!wanted || searchText(conversation).includes(wanted)),
  );
  const figures = [matching.length, report.conversations.length].map((number) => number.toLocaleString("en"));
  count.textContent = figures.join(" of ") + (anyGraded ? SCORE_KEY : "");
  list.replaceChildren();
  for (const item of showMore()) item.open = matching.length <= OPENED_UP_TO;
}

function showMore() {
  const items = matching.slice(list.children.length, list.children.length + PAGE).map(conversationItem);
  list.append(...items);
  const left = matching.length - list.children.length;
  more.hidden = !left;
  more.textContent = `Show ${Math.min(left, PAGE)} more (${left.toLocaleString("en")} left)`;
  return items;
}

const kindLabels = kinds.map(([name, test]) => [name, " ", el("small", `${report.conversations.filter(test).length}`)]);
fillSwitch(document.getElementById("kinds"), kindLabels, kind, (index) => {
  kind = index;
  applyFilters();
});
const tags = [...new Set(report.conversations.flatMap((conversation) => conversation.tags))].sort();
for (const tag of tags) tagChoice.append(new Option(tag, tag));
tagChoice.hidden = !tags.length;
tagChoice.addEventListener("change", applyFilters);
search.addEventListener("input", applyFilters);
more.addEventListener("click", () => showMore()[0].firstChild.focus());
filters.hidden = false;
applyFilters();
