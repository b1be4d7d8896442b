// The table of communities, a page at a time.

const PAGE = 15;
const listing = { rows: [], column: 1, falling: true, page: 0 };
const collator = new Intl.Collator("en", { numeric: true });

function tableColumns(net) {
  const numbers = (name, values, format) => ({
    name, numeric: true, key: (row) => values[row], cell: (row) => (values[row] === null ? "–" : format(values[row])),
  });
  const members = (name, of) => ({ name, key: (row) => net.names[of(row)[0]] ?? null, cell: (row) => nodeLinks(net, of(row)) });
  return [
    { name: "Community", key: (row) => row, cell: (row) => itemLink(net, row, row === net.background ? titleOf(net, row) : net.ids[row]) },
    numbers("Nodes", net.size, fixed(0)),
    numbers("Density", net.density, fixed(3)),
    numbers("Conductance", net.conductance, fixed(3)),
    ...(net.evidence ? [numbers("Evidence", net.evidence, fixed(1))] : []),
    members("Key members", (row) => keyMembers(net, row, 3)),
    members("Bridges", (row) => bridges(net, row)),
    ...net.attributes.map((attribute) => ({
      name: attribute.name,
      key: (row) => (attribute.medians ? attribute.medians[row] : typical(attribute, row)?.text ?? null),
      cell: (row) => typical(attribute, row)?.text ?? "–",
    })),
  ];
}

function listCommunities(net, item) {
  const group = item < net.k ? net.parent[item] : item;
  listing.chosen = item;
  if (group !== listing.group) {
    Object.assign(listing, { group, rows: communitiesOf(net, group) });
    byId("listed").textContent = group === net.root ? "All communities" : `Communities in: ${titleOf(net, group)}`;
    sortTable(net);
  }
  drawTable(net, Math.floor(Math.max(0, listing.rows.indexOf(item)) / PAGE));
}

function sortTable(net) {
  const { key } = tableColumns(net)[listing.column];
  const sign = listing.falling ? -1 : 1;
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  listing.rows = listing.rows
    .map((row) => [key(row), row])
    .sort(([a, first], [b, second]) => (a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b)) || first - second)
    .map(([, row]) => row);
}

function drawTable(net, page) {
  const columns = tableColumns(net);
  const aligned = (column) => ({ className: column.numeric ? "number" : "" });
  const heads = columns.map((column, at) => {
    const onclick = () => {
      listing.falling = at === listing.column ? !listing.falling : Boolean(column.numeric);
      listing.column = at;
      sortTable(net);
      drawTable(net, 0);
      byId("table").querySelectorAll("th button")[at].focus();
    };
    const head = element("th", aligned(column), element("button", { onclick }, column.name));
    if (at === listing.column) head.setAttribute("aria-sort", listing.falling ? "descending" : "ascending");
    return head;
  });
  const rows = listing.rows.slice(page * PAGE, (page + 1) * PAGE);
  byId("table").tHead.replaceChildren(element("tr", {}, ...heads));
  byId("table").tBodies[0].replaceChildren(...rows.map((row) => element(
    "tr", { className: row === listing.chosen ? "chosen" : "" },
    ...columns.map((column) => element("td", aligned(column), column.cell(row))),
  )));
  const last = page * PAGE + rows.length;
  byId("rows").textContent = rows.length ? `${fixed(0)(page * PAGE + 1)}–${fixed(0)(last)} of ${fixed(0)(listing.rows.length)}` : "";
  Object.assign(byId("previous"), { disabled: page === 0, onclick: () => drawTable(net, page - 1) });
  Object.assign(byId("next"), { disabled: last === listing.rows.length, onclick: () => drawTable(net, page + 1) });
}
