// What the reader has chosen. It lives in the address, so that a reload, a shared link and Back all show it:
//   #show=misses&finding=wrong+value&tag=dates&search=tea&household=ID.RUN&open=ID.RUN.REPEAT.ROW&closed=ID&at=ID
// `at` is what was used last, and where a link lands: a conversation, or `household`. Without it, that is the list.

const FILTERS = ["show", "finding", "tag", "search"];
const CHOICES = [...FILTERS, "household", "at"];
const OPEN_AT_FIRST = report.conversations.length <= 3;

/** `open` maps a conversation's id to its view: { run, repeat, row }, of which any may be missing. */
function readAddress(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const open = given.getAll("open").map((text) => {
    const [id, run, repeat, row] = text.split(".");
    return [id, { run, repeat, row }];
  });
  const choices = Object.fromEntries(CHOICES.map((key) => [key, given.get(key) ?? ""]));
  return { ...choices, open: new Map(open), closed: new Set(given.getAll("closed")) };
}

function addressOf({ open = [], closed = [], ...chosen }) {
  const pairs = CHOICES.filter((key) => chosen[key]).map((key) => [key, chosen[key]]);
  for (const [id, { run, repeat, row }] of open) pairs.push(["open", [id, run, repeat, row].filter(Boolean).join(".")]);
  for (const id of closed) pairs.push(["closed", id]);
  return `#${new URLSearchParams(pairs)}`;
}

let state = readAddress(location.hash);

/** None if it is closed. A few conversations are open from the start, but yield to the filters until used. */
function viewOf(id) {
  return state.open.get(id) ?? (OPEN_AT_FIRST && !state.closed.has(id) ? {} : undefined);
}

/** Each change is a step for Back, but successive ones of the same `gesture`, such as typing, are one step. */
function change(changes, gesture) {
  const continued = gesture && history.state?.gesture === gesture;
  if (!continued) leaveStep();
  Object.assign(state, { at: "" }, changes);
  history[continued ? "replaceState" : "pushState"]({ gesture, step }, "", addressOf(state));
  showState();
}

/** No view closes it. */
function changeView(id, view) {
  const [open, closed] = [new Map(state.open), new Set(state.closed)];
  if (view) open.set(id, view);
  else open.delete(id);
  if (!view && OPEN_AT_FIRST) closed.add(id);
  change({ open, closed, at: id });
}

/** A link adds to what is open. One that names a filter replaces the filters. */
function followLink(hash) {
  const linked = readAddress(hash);
  const keys = FILTERS.some((key) => linked[key]) ? FILTERS : ["household"].filter((key) => linked[key]);
  const chosen = Object.fromEntries(keys.map((key) => [key, linked[key]]));
  change({ ...chosen, open: new Map([...state.open, ...linked.open]), at: linked.at });
}

function linkTo(label, chosen) {
  return withAttributes(el("a", label), { href: addressOf(chosen) });
}

/** `row` is a row's key, or a turn as `turn2`. */
function conversationLink(label, id, run, repeat, row) {
  return linkTo(label, { open: [[id, { run: report.runs[run], repeat, row }]], at: id });
}

function householdLink(label, id, run) {
  return linkTo(label, { household: `${id}.${report.runs[run]}`, at: "household" });
}

/** `said in spring, turn 2; changed in autumn, turn 1`, with a link to each turn that the page has. */
function placeLinks(places, run, repeat) {
  return places.map(({ verb, name, turn, id, failed }, at) => {
    const label = `${name}, turn ${turn}`;
    const place = id ? conversationLink(label, id, run, repeat, `turn${turn}`) : label;
    return [at > 0 && "; ", `${verb} in `, place, failed && [" ", badge("failed")]];
  });
}
