// Starts the page, and keeps it in step with its address.

const together = document.getElementById("together");
const sharedGraphs = report.together.flatMap((memory, run) => {
  if (!memory) return [];
  const title = [severalRuns && [chip(run), " "], "The one memory of all the conversations"];
  const details = el("details", el("summary", title));
  whenToggled(details, (open) => change({ together: open ? report.runs[run] : "" }));
  together.append(details);
  together.hidden = false;
  return [{ details, memory, letter: report.runs[run] }];
});

function showState() {
  for (const { details, memory, letter } of sharedGraphs) {
    details.open = state.together === letter;
    if (details.open && details.children.length === 1) details.append(el("div.shared", memorySections(memory)));
  }
  showList();
}

function goToWhatTheAddressNames() {
  if (!location.hash.includes("=")) return;
  const item = items.get([...state.open.keys()].at(-1));
  if (item && location.hash.includes("open=")) item.reveal();
  else (state.together ? together : filters.parentElement).scrollIntoView();
}

/** A step that was visited before has a `history.state`, and the browser returns to where the reader was. */
function followAddress() {
  state = readAddress();
  showState();
  if (history.state) return;
  history.replaceState({}, "");
  goToWhatTheAddressNames();
}

addEventListener("popstate", followAddress);
// After the browser has put back its own idea of the controls and of the place, which would otherwise win.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) return;
  setTimeout(() => {
    showState();
    goToWhatTheAddressNames();
  });
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.id === "jump") {
    event.preventDefault(); // which would empty the address
    filters.parentElement.scrollIntoView();
    filters.querySelector("input:checked").focus({ preventScroll: true });
  } else if (link?.hash === location.hash) {
    event.preventDefault();
    goToWhatTheAddressNames();
  }
});

const wideTables = new ResizeObserver((entries) => {
  // Not within the observer's call, as the sign changes the size that it watches.
  requestAnimationFrame(() => {
    for (const { target } of entries) target.classList.toggle("wide", target.scrollWidth > target.clientWidth + 1);
  });
});
for (const table of document.querySelectorAll(".scroll")) wideTables.observe(table);

history.replaceState({}, "");
showState();
