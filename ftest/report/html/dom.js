"use strict";
// Every node is made here, from text: nothing in a run is ever parsed as markup.

const report = JSON.parse(document.getElementById("data").textContent);
const severalRuns = report.runs.length > 1;
const RUN_COLOURS = 6;

/** el("span.a.b", ...children). A child may be a list, or empty. */
function el(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const node = document.createElement(name);
  if (classes.length) node.className = classes.join(" ");
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function shape(name, attributes) {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", name), attributes);
}

function chip(run) {
  return el(`span.chip.run${run % RUN_COLOURS}`, report.runs[run]);
}

/** A <details> whose content is made when it is first opened. */
function lazyDetails(selector, summary, content) {
  const details = el(selector, el("summary", summary));
  details.firstChild.addEventListener("click", () => details.append(content()), { once: true });
  return details;
}

/** For a <details> that the address opens and closes: `toggled` is told what the reader wants. */
function whenToggled(details, toggled) {
  details.firstChild.addEventListener("click", (event) => {
    event.preventDefault();
    toggled(!details.open);
  });
}

function button(selector, label, pressed) {
  const node = withAttributes(el(selector, label), { type: "button" });
  node.addEventListener("click", pressed);
  return node;
}

function takeFocus(node) {
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
}

/** Brings the eye and the keyboard there. A turn's meaning is shown together with its words. */
function goTo(node) {
  if (!node) return;
  takeFocus(node);
  node.scrollIntoView({ block: "nearest" });
  const turn = node.closest(".turns > li");
  (turn?.querySelector(".said .chosen") ?? turn)?.scrollIntoView({ block: "nearest" });
}

let radioGroups = 0;

/** Fills `group` with radio buttons, so that the arrow keys work as everywhere else. */
function fillSwitch(group, labels, choose) {
  const name = `switch${radioGroups++}`;
  labels.forEach((label, index) => {
    const input = withAttributes(el("input"), { type: "radio", name, autocomplete: "off" });
    input.addEventListener("change", () => choose(index));
    group.append(el("label", input, el("span", label)));
  });
  return group;
}

function setSwitch(group, chosen) {
  group.querySelectorAll("input")[chosen].checked = true;
}

function switchOf(name, values, choose) {
  const group = withAttributes(el("div.switch"), { role: "radiogroup", "aria-label": name });
  return fillSwitch(group, values.map((value) => `${name} ${value}`), (at) => choose(values[at]));
}
