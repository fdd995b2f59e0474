// Starts the page, and keeps it in step with its address.

function showState() {
  showHousehold();
  showList();
  layOutGraphs();
}

function goToSection(section) {
  section.scrollIntoView();
  takeFocus(section.querySelector("#kinds :checked, [aria-current], a"));
}

function goToWhatTheAddressNames() {
  if (items.has(state.at)) items.get(state.at).reveal();
  else if (state.at === "household" && !households.hidden) goToSection(households);
  else if (location.hash.length > 1) goToSection(filters.parentElement);
}

/** A step that was visited before is shown as it was left. */
function followAddress() {
  step = history.state?.step ?? newStep();
  history.replaceState({ step }, "");
  state = readAddress(location.hash);
  showState();
  const place = keptPlace();
  if (place) returnTo(place);
  else goToWhatTheAddressNames();
}

const tables = document.querySelectorAll(".scroll");

function markWideTables() {
  const wide = [...tables].map((table) => table.scrollWidth > table.clientWidth + 1);
  tables.forEach((table, at) => table.classList.toggle("wide", wide[at]));
}

// Not within the observer's call, as the sign changes the size that it watches.
const resized = new ResizeObserver(() => requestAnimationFrame(markWideTables));
for (const table of tables) resized.observe(table);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault(); // which would replace the whole address
  if (link.matches(".jump")) return goToSection(document.querySelector(link.hash));
  takeFocus(link); // Safari gives a link none, and Back is to return to it
  followLink(link.hash);
  goToWhatTheAddressNames();
});
addEventListener("popstate", () => {
  keepPlace();
  followAddress();
});
addEventListener("pagehide", keepPlace);
// After the browser has put back its own idea of the controls, which would otherwise win.
addEventListener("pageshow", () => setTimeout(showState));

history.scrollRestoration = "manual";
markWideTables();
followAddress();
