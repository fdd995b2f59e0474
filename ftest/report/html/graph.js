// The memory as a picture: a card for each entity, in columns by distance from the speaker, and an
// arrow from each statement to its object. The browser lays the cards out; the arrows follow them.

const COLUMN_WIDTH = 270;
const FIRST_LANE = 16;
const MOST_LINES_WITH_ARROWS = 30; // beyond that, an arrow's two ends are seldom on one screen

/** `run` is that of a household's memory, whose statements lead to their turns. */
function graphPicture(nodes, run) {
  const isLinkedTo = (index) => nodes.some((node) => node.lines.some((line) => line.to === index));
  const drawn = nodes.map((node, index) => !node.speaker || node.lines.length > 0 || isLinkedTo(index));
  if (!drawn.includes(true)) return el("p.note", "Nothing was stored.");

  const links = [];
  const cards = nodes.map((node, index) => entityCard(node, index, links, run));
  if (nodes.flatMap((node) => node.lines).length > MOST_LINES_WITH_ARROWS) {
    return el("div.graph.cards", cards.filter((_, index) => drawn[index]));
  }
  const arrows = shape("svg", { class: "arrows", "aria-hidden": "true" });
  const picture = el("div.graph");
  const groups = connectedGroups(nodes, drawn);
  let columns = 0;
  picture.layOut = () => {
    const fitting = Math.max(1, Math.floor(picture.clientWidth / COLUMN_WIDTH));
    if (fitting !== columns) {
      columns = fitting;
      picture.replaceChildren(arrows, ...groupRows(groups, cards, columns));
      picture.classList.toggle("narrow", columns === 1);
    }
    drawArrows(arrows, links, cards);
  };
  // Not within the observer's call, as this changes the size that it watches.
  new ResizeObserver(() => requestAnimationFrame(() => picture.isConnected && picture.layOut())).observe(picture);
  return picture;
}

/** At once, so that the page has its full height before anything is scrolled to. */
function layOutGraphs() {
  for (const picture of document.querySelectorAll(".graph:empty")) picture.layOut();
}

function entityCard(node, index, links, run) {
  const lines = node.lines.map((line) => {
    const remark = (line.outcome === "ended" || report.faults.includes(line.outcome)) && wordFor(line.outcome);
    const item = el(
      `li${classesOf(line.outcome)}`,
      el("code", line.predicate), " ", el("span.value", line.value),
      remark && [" ", el("em", remark)],
      line.when && el("small", line.when),
      line.places && el("small", placeLinks(line.places, run, 1)),
    );
    if (line.to !== null && line.to !== index) links.push({ item, from: index, ...line });
    return item;
  });
  const kind = ["speaker", "placeholder", "invented"].map((key) => (node[key] ? `.${key}` : "")).join("");
  const badges = [node.placeholder && el("span.badge", "placeholder"), node.invented && badge("invented")];
  const title = [el("b", node.label), badges, el("small", node.kind)];
  return el(`div.entity${kind}`, el("div.title", title), lines.length > 0 && el("ul", lines));
}

/** Each connected group as layers, breadth first, so that an arrow never has to cross a column. */
function connectedGroups(nodes, drawn) {
  const neighbours = nodes.map(() => []);
  nodes.forEach((node, index) => {
    for (const { to } of node.lines.filter((line) => line.to !== null)) {
      neighbours[index].push(to);
      neighbours[to].push(index);
    }
  });
  const placed = new Set();
  const place = (index) => !placed.has(index) && placed.add(index);
  const groups = [];
  nodes.forEach((_, root) => {
    if (!drawn[root] || !place(root)) return;
    const layers = [];
    for (let layer = [root]; layer.length; layer = layer.flatMap((index) => neighbours[index]).filter(place)) {
      layers.push(layer);
    }
    groups.push(layers);
  });
  return groups;
}

/** Layers that do not fit share the last column. Entities with no link share one row. */
function groupRows(groups, cards, columns) {
  const column = (indexes) => el("div.column", indexes.map((index) => cards[index]));
  const rows = groups.filter((layers) => layers.length > 1).map((layers) => {
    const fitted = [...layers.slice(0, columns - 1), layers.slice(columns - 1).flat()];
    return el("div.group", fitted.filter((layer) => layer.length).map(column));
  });
  const alone = groups.filter((layers) => layers.length === 1).map((layers) => cards[layers[0][0]]);
  return alone.length ? [...rows, el("div.alone", alone)] : rows;
}

function drawArrows(arrows, links, cards) {
  const origin = arrows.getBoundingClientRect();
  const box = (node) => {
    const { left, right, top, height } = node.getBoundingClientRect();
    return { left: left - origin.left, right: right - origin.left, y: top + height / 2 - origin.top };
  };
  const routes = links.map(({ item, from, to, outcome }) => ({
    start: { ...box(cards[from]), y: box(item).y },
    end: { ...box(cards[to]), y: box(cards[to].firstChild).y },
    to,
    outcome,
  }));
  const gutter = parseFloat(getComputedStyle(arrows).getPropertyValue("--gutter"));
  assignLanes(routes.filter(({ start, end }) => Math.abs(start.left - end.left) < 1), gutter);
  arrows.replaceChildren(...routes.map(arrow));
}

/** Arrows within a column run down its right side: one lane for each target, short ones innermost. */
function assignLanes(routes, gutter) {
  const bundles = [...new Set(routes.map((route) => route.to))].map((to) => {
    const own = routes.filter((route) => route.to === to);
    const heights = own.flatMap(({ start, end }) => [start.y, end.y]);
    return { own, x: own[0].end.right, top: Math.min(...heights), bottom: Math.max(...heights) };
  });
  const lanes = [];
  for (const bundle of bundles.sort((a, b) => a.bottom - a.top - (b.bottom - b.top))) {
    const isClearOf = (other) => other.x !== bundle.x || other.bottom < bundle.top || other.top > bundle.bottom;
    const free = lanes.find((lane) => lane.every(isClearOf));
    if (free) free.push(bundle);
    else lanes.push([bundle]);
  }
  const step = Math.min(10, (gutter - FIRST_LANE) / Math.max(1, lanes.length - 1));
  lanes.forEach((lane, index) => {
    for (const route of lane.flatMap((bundle) => bundle.own)) route.lane = route.end.right + FIRST_LANE + index * step;
  });
}

function arrow({ start, end, lane, outcome }) {
  const forward = end.left > start.right;
  const x0 = forward || lane ? start.right : start.left;
  const side = forward ? -1 : 1; // of the target, on which the arrow arrives
  const tip = (forward ? end.left : end.right) + side;
  const x1 = tip + side * 7;
  const middle = (x0 + x1) / 2;
  const turn = Math.sign(end.y - start.y) * 7;
  const way = lane
    ? `H${lane - 7}q7 0 7 ${turn}V${end.y - turn}q0 ${turn} -7 ${turn}H${x1}`
    : `C${middle} ${start.y} ${middle} ${end.y} ${x1} ${end.y}`;
  const group = shape("g", { class: outcome });
  group.append(
    shape("path", { class: "line", d: `M${x0} ${start.y}${way}` }),
    shape("path", { d: `M${tip} ${end.y}L${x1} ${end.y - 4}v8z` }),
    shape("circle", { cx: x0, cy: start.y, r: 3 }),
  );
  return group;
}
