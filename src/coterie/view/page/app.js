// Shows the place that the address names, whenever the address changes.

const reportTitle = document.title;
let visit = 0; // An answer that arrives after the reader has moved on is dropped.

async function show() {
  const thisVisit = ++visit;
  const next = placeAt(location.hash);
  const advice = next.node === undefined ? null : await recommendations(next.node);
  if (thisVisit !== visit) return;
  const [before, source] = [place ?? { item: net.root }, document.activeElement.closest("#map, #views, #lists")];
  place = { ...next, drawn: viewAt(next) };
  const heading = advice ? net.names[place.node] : titleOf(place.item);
  document.title = place.item === net.root && !advice ? reportTitle : `${heading} – ${reportTitle}`;
  showTrail();
  showViews();
  showMap();
  showTable();
  byId("details").replaceChildren(element("h2", { tabIndex: -1 }, heading), ...(advice ? nodePanel(place.node, advice) : itemPanel(place.item)));
  if (before.item !== place.item || before.node !== place.node) reveal();
  // The control that was used has been drawn anew, so the keyboard needs it back.
  source?.querySelector('[aria-current], [tabindex="0"]')?.focus({ preventScroll: true });
}

// Brings the top of the panel into view, and gives it the focus.
function reveal() {
  const heading = byId("details").firstChild;
  byId("details").scrollTop = 0;
  heading.focus({ preventScroll: true });
  const { top } = heading.getBoundingClientRect();
  const stacked = byId("atlas").offsetTop > byId("details").offsetTop;
  if (stacked || top < 0 || top > innerHeight / 2) byId("toolbar").scrollIntoView();
}

function showTrail() {
  const steps = trailTo(place.item).map((item) => choice(itemPlace(item), titleOf(item), item === place.item));
  byId("trail").replaceChildren(...steps.map((step) => element("span", {}, step)));
}

function showViews() {
  const divisions = divisionsOf(place.item);
  const names = divisions.map(({ parts }) => divisionName(parts));
  const nameOf = (at) => (names.indexOf(names[at]) === names.lastIndexOf(names[at]) ? names[at] : `${divisions[at].parts.length} ${names[at].toLowerCase()}`);
  byId("views").replaceChildren(
    ...divisions.map(({ view }, at) => choice({ ...place, view, node: undefined }, nameOf(at), view === place.drawn)),
    choice({ ...place, view: "members" }, "Members", place.drawn === "members"),
  );
  byId("layer").selectedIndex = (place.layer ?? -1) + 1;
}

function showMembers() {
  if (listing.list !== "members") location.hash = addressOf({ ...place, list: "members" });
  byId("listing").scrollIntoView();
  byId("listed").focus({ preventScroll: true });
}

// A link to the place that is open changes no address, and must still bring the panel into view.
function followLink(event) {
  const address = event.target.closest("main a")?.getAttribute("href");
  if (!address || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(address);
}

function watchControls() {
  byId("layer").append(...["All layers", ...net.layers].map((name) => element("option", {}, name)));
  Object.assign(byId("layer"), {
    hidden: net.layers.length < 2,
    onchange: ({ target }) => go(addressOf({ ...place, layer: target.selectedIndex - 1 })),
  });
  byId("technical").onchange = () => {
    listing.sortedBy = undefined;
    listing.falling = true;
    fillTable();
  };
  byId("copy").onclick = () => copyTable(tableValues());
  byId("download").onclick = () => downloadTable(tableValues());
  byId("save-map").onclick = downloadMap;
  document.addEventListener("click", followLink);
  addEventListener("hashchange", show);
}

async function start() {
  history.scrollRestoration = "manual";
  await loadNetwork();
  watchControls();
  await show();
  watchMap();
  watchSearch();
  document.body.dataset.ready = Math.round(performance.now());
  if (document.activeElement === byId("search")) search();
}

start().catch((error) => {
  byId("caption").textContent = `The report could not be opened: ${error.message}`;
  throw error;
});
