// What the reader has chosen. It lives in the address, so that a reload, a shared link and Back all show it:
//   #show=misses&finding=wrong+value&tag=dates&search=tea&together=A&open=ID.RUN.REPEAT.ROW&open=ID

const CHOICES = ["show", "finding", "tag", "search", "together"];
const OPENED_UP_TO = 3;

/** `open` maps a conversation's id to its view: { run, repeat, row }, of which any may be missing. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const few = report.conversations.length <= OPENED_UP_TO && !given.has("open");
  const views = few ? report.conversations.map(({ id }) => id) : given.getAll("open").filter(Boolean);
  const open = views.map((text) => {
    const [id, run, repeat, row] = text.split(".");
    return [id, { run, repeat, row }];
  });
  return { ...Object.fromEntries(CHOICES.map((key) => [key, given.get(key) ?? ""])), open: new Map(open) };
}

function addressOf(chosen) {
  const pairs = CHOICES.filter((key) => chosen[key]).map((key) => [key, chosen[key]]);
  for (const [id, { run, repeat, row }] of chosen.open) {
    pairs.push(["open", [id, run, repeat, row].filter(Boolean).join(".")]);
  }
  if (!chosen.open.size && report.conversations.length <= OPENED_UP_TO) pairs.push(["open", ""]);
  return `#${new URLSearchParams(pairs)}`;
}

let state = readAddress();

/** Each change is a step for Back, but successive ones of the same `gesture`, such as typing, are one step. */
function change(changes, gesture) {
  Object.assign(state, changes);
  const continued = gesture && history.state?.gesture === gesture;
  history[continued ? "replaceState" : "pushState"]({ gesture }, "", addressOf(state));
  showState();
}

/** No view closes it. The conversation that was used last stands last, and a link leads to that one. */
function changeView(id, view) {
  const open = new Map(state.open);
  open.delete(id);
  change({ open: view ? open.set(id, view) : open });
}
