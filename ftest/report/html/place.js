// Where the reader was at each step of the history: the scrolling, the focus and what was unfolded. The browser
// cannot put that back, since the script draws the page. A place holds positions, and nobody's words.

const FOLDS = "details:not(.conversation) > summary, .fold";
const newStep = () => `ftest-${Math.random().toString(36).slice(2)}`;
const places = new Map();
let step = history.state?.step ?? newStep();

const isUnfolded = (fold) => fold.parentElement.open || fold.getAttribute("aria-expanded") === "true";

/** The id of the nearest element round it that has one, and then the position of each child on the way down. */
function pathOf(node) {
  if (node.id || !node.parentElement) return [node.id];
  return [...pathOf(node.parentElement), [...node.parentElement.children].indexOf(node)];
}

function nodeAt([id, ...positions]) {
  const root = id ? document.getElementById(id) : document.documentElement;
  return positions.reduce((node, position) => node?.children[position], root);
}

function keepPlace() {
  const scrolled = [...document.querySelectorAll(".scroll, pre")].filter((box) => box.scrollTop || box.scrollLeft);
  const place = {
    listed,
    top: scrollY,
    focus: pathOf(document.activeElement),
    unfolded: [...document.querySelectorAll(FOLDS)].filter(isUnfolded).map(pathOf),
    scrolled: scrolled.map((box) => [pathOf(box), box.scrollLeft, box.scrollTop]),
  };
  places.set(step, place);
  try {
    sessionStorage.setItem(step, JSON.stringify(place));
  } catch {
    // A browser may refuse storage. A reload then lands where a link would.
  }
}

function leaveStep() {
  keepPlace();
  step = newStep();
}

function keptPlace() {
  try {
    return places.get(step) ?? JSON.parse(sessionStorage.getItem(step));
  } catch {
    return null;
  }
}

function returnTo(place) {
  listed = place.listed;
  showState();
  const unfolded = new Set();
  // In the document's order, as one fold draws those within it.
  for (const path of place.unfolded) {
    const fold = nodeAt(path);
    if (fold?.matches(FOLDS) && !isUnfolded(fold)) fold.click();
    unfolded.add(fold);
  }
  for (const fold of document.querySelectorAll(FOLDS)) if (isUnfolded(fold) && !unfolded.has(fold)) fold.click();
  markWideTables();
  for (const [path, left, top] of place.scrolled) nodeAt(path)?.scrollTo(left, top);
  const focused = nodeAt(place.focus);
  if (focused === document.body) document.activeElement.blur();
  else if (focused) takeFocus(focused.closest(".switch")?.querySelector(":checked") ?? focused);
  scrollTo(0, place.top);
}
