// The table: the communities of the open item, or its members.
// A column has a value for each row, which is sorted and exported, and may draw or sort it otherwise.

const FIRST_ROWS = { communities: 15, members: 30 };
const listing = {};
const collator = new Intl.Collator("en", { numeric: true });

const numberColumn = (name, value, format = figure) => ({ name, numeric: true, value, cell: (row) => (value(row) === null ? "" : format(value(row))) });
const textColumn = (name, value) => ({ name, value, cell: (row) => value(row) ?? "" });
const itemColumn = (name, itemOf) => ({ name, value: (row) => titleOf(itemOf(row)), cell: (row) => itemLink(itemOf(row)) });

function communityColumns() {
  const score = (values) => (row) => (isCommunity(row) ? values[row] : null);
  const members = (name, offsets) => {
    const of = (row) => ranked(offsets, row).slice(0, 3);
    return { name, list: true, value: (row) => of(row).map((node) => net.names[node]).join("; ") || null, cell: (row) => nodeLinks(of(row)) };
  };
  const first = [
    itemColumn(capital(nounFor(net.noise ? "piece" : "community")[0]), (row) => row),
    numberColumn("No.", (row) => Number(net.labels[row]), String),
    numberColumn("Nodes", (row) => net.size[row], whole),
  ];
  if (net.noise) return [...first, numberColumn("Links", (row) => net.edges[row], whole)];
  const technical = [
    numberColumn("Density", score(net.density), fixed(3)),
    numberColumn("Conductance", score(net.conductance), fixed(3)),
    net.evidence && numberColumn("Evidence", score(net.evidence), fixed(1)),
  ];
  return [
    ...first,
    members("Key members", net.keys),
    members("Bridges", net.bridges),
    ...(byId("technical").checked ? technical : []),
    ...net.attributes.map(({ name, typical, medians }) => ({ ...textColumn(name, (row) => typical[row]), key: medians && ((row) => medians[row]) })),
  ];
}

function memberColumns(item) {
  const partOf = (node) => net.children[item].find((part) => holds(part, node));
  const placed = !net.noise && net.kind[item] !== "piece";
  const measure = capital(strengthName());
  return [
    { name: "Name", value: (node) => net.names[node], cell: nodeLink },
    net.ids.length && textColumn("Id", (node) => net.ids[node]),
    net.sides.length && textColumn("Side", (node) => net.sideNames[net.sides[node]]),
    holdsCommunities(item) && net.k > 1 && itemColumn(capital(nounFor(placed ? "community" : "piece")[0]), (node) => net.community[node]),
    !holdsCommunities(item) && net.children[item].length && itemColumn(capital(net.subgroupNoun), partOf),
    numberColumn(placed ? `${measure} inside` : measure, (node) => strength(node, true)),
    placed && numberColumn(`${measure} outside`, (node) => strength(node, false)),
    placed && net.confidence.length && numberColumn("Confidence", (node) => net.confidence[node] / 100, percent),
  ];
}

function showTable() {
  const { item } = place;
  const both = holdsCommunities(item) && net.k > 1;
  const list = both ? place.list ?? "communities" : "members";
  const noun = capital(nounFor(communitiesOf(item).some(isCommunity) ? "community" : "piece")[1]);
  const choices = [choice({ ...place, list: undefined }, noun, list !== "members"), choice({ ...place, list: "members" }, "Members", list === "members")];
  byId("lists").replaceChildren(...(both ? choices : []));
  byId("listed").textContent = `${list === "members" ? "Members" : noun}: ${titleOf(item)}`;
  byId("technical-choice").hidden = list === "members" || net.noise;
  byId("copied").textContent = "";
  const fresh = listing.item !== item || listing.list !== list;
  if (fresh) Object.assign(listing, { item, list, sortedBy: undefined, falling: true });
  fillTable(fresh ? 0 : byId("table").querySelectorAll("tbody tr[data-row]").length);
}

// Until a heading is pressed, the largest communities or the strongest members come first.
function fillTable(leastRows = 0) {
  const { item, list } = listing;
  listing.columns = (list === "members" ? memberColumns(item) : communityColumns()).filter(Boolean);
  if (!listing.columns[listing.sortedBy]) listing.sortedBy = listing.columns.findIndex(({ name, numeric }) => numeric && name !== "No.");
  const sorting = listing.columns[listing.sortedBy];
  const key = sorting.key ?? sorting.value;
  const sign = listing.falling ? -1 : 1;
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  listing.rows = (list === "members" ? membersOf(item) : communitiesOf(item))
    .map((row) => [key(row), row])
    .sort(([a, first], [b, second]) => (a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b)) || first - second)
    .map(([, row]) => row);
  if (list !== "members") listing.rows.sort((a, b) => isCommunity(b) - isCommunity(a)); // The sort is stable.
  drawTable(Math.max(leastRows, FIRST_ROWS[list]));
}

function drawTable(count) {
  const { columns, rows, list } = listing;
  const styled = (column) => ({ className: column.numeric ? "number" : column.list ? "list" : "" });
  const heads = columns.map((column, at) => {
    const onclick = () => {
      Object.assign(listing, { sortedBy: at, falling: at === listing.sortedBy ? !listing.falling : Boolean(column.numeric) });
      fillTable();
      byId("table").querySelectorAll("th button")[at].focus();
    };
    const ariaSort = at === listing.sortedBy ? (listing.falling ? "descending" : "ascending") : null;
    return element("th", { ...styled(column), scope: "col", ariaSort }, element("button", { onclick }, column.name));
  });
  const chosen = list === "members" ? place.node : net.community[place.node];
  const drawRow = (row) => {
    const cells = columns.map((column) => element("td", styled(column), ...[column.cell(row)].filter(Boolean)));
    cells.forEach((cell, at) => { cell.dataset.label = columns[at].name; });
    const line = element("tr", { className: row === chosen ? "chosen" : "" }, ...cells);
    line.dataset.row = row;
    return line;
  };
  const lastRow = (button) => element("tr", {}, element("th", { colSpan: columns.length }, button));
  byId("table").tHead.replaceChildren(element("tr", {}, ...heads));
  byId("table").tBodies[0].replaceChildren(...growing(rows, count, drawRow, lastRow));
}

const tableValues = ({ columns, rows } = listing) => [columns.map(({ name }) => name), ...rows.map((row) => columns.map(({ value }) => value(row)))];
