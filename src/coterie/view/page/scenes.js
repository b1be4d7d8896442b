// What the map draws: a disc for each part of an item, or for each of its members, and their links.

const MOST_MEMBERS = 400;
const MOST_LINES = 4000;
const LINES_PER_PART = 3;

// A slot's net weight, or within one layer the sum of its signs there.
const weightIn = (layer, slot) => (layer === undefined ? net.weights[slot] : tiesOf(slot).reduce((sum, tie) => sum + (tie.layer === layer) * tie.sign, 0));

function linksBetween(item, parts, layer) {
  const partOf = new Int32Array(net.names.length).fill(-1);
  parts.forEach((part, at) => {
    // A pool of leftovers is no group, and its ties would make it look like a hub.
    if (!net.pooled[part]) partOf.fill(at, net.start[part], net.start[part] + net.size[part]);
  });
  const between = new Float64Array(parts.length ** 2);
  eachSlot(item, (node, other, slot) => {
    if (partOf[node] >= 0 && partOf[other] > partOf[node]) between[partOf[node] * parts.length + partOf[other]] += weightIn(layer, slot);
  });
  const links = [];
  between.forEach((weight, at) => weight && links.push({ a: Math.floor(at / parts.length), b: at % parts.length, weight }));
  // Each part keeps its strongest links: all of them would hide the structure.
  const drawn = parts.map(() => 0);
  links.sort((one, other) => Math.abs(other.weight) - Math.abs(one.weight));
  return links.filter(({ a, b }) => Math.min(drawn[a]++, drawn[b]++) < LINES_PER_PART);
}

function partsScene(item, parts) {
  const largest = Math.max(...parts.map((part) => net.size[part]));
  const what = net.noise ? "pieces with no link between them" : divisionName(parts).toLowerCase();
  return {
    links: (layer) => linksBetween(item, parts, layer),
    widest: 130,
    discs: parts.map((part) => ({
      item: part,
      radius: Math.max(0.12, Math.sqrt(net.size[part] / largest)),
      colour: net.colour[holdsCommunities(item) && net.kind[part] === "subgroup" ? net.community[net.start[part]] : part],
      label: part < net.k || net.pooled[part] ? titleOf(part) : leaderOf(part),
      hint: `${titleOf(part)}: ${counted(net.size[part], "node")}`,
    })),
    caption: [`The discs are ${what}, sized by their nodes.`, !net.noise && "Lines are their strongest ties."],
  };
}

// The members to draw: all if they fit, or else the best connected and those near the focus.
function drawnMembers(item, focus) {
  const nodes = membersOf(item);
  if (nodes.length <= MOST_MEMBERS || (item === net.root && net.positions)) return nodes;
  const near = focus === undefined ? [] : [focus, ...neighboursOf(focus).filter((node) => holds(item, node))];
  if (net.children[item].length) nodes.sort((a, b) => degree(b) - degree(a));
  return [...new Set([...near.slice(0, MOST_MEMBERS / 2), ...nodes.slice(0, MOST_MEMBERS)])].slice(0, MOST_MEMBERS);
}

function linksAmong(nodes, layer) {
  const position = new Map(nodes.map((node, at) => [node, at]));
  const links = [];
  nodes.forEach((node, a) => {
    for (let slot = net.first[node]; slot < net.first[node + 1]; slot++) {
      const b = position.get(net.neighbours[slot]);
      if (!(b > a)) continue;
      const ties = tiesOf(slot).filter((tie) => layer === undefined || tie.layer === layer);
      const [out, into] = ["out", "into"].map((way) => ties.some((tie) => tie[way]));
      if (layer !== undefined && !ties.length) continue;
      links.push({ ...(into && !out ? { a: b, b: a } : { a, b }), weight: weightIn(layer, slot), arrow: out !== into });
    }
  });
  return links;
}

function membersScene(item, focus) {
  const nodes = drawnMembers(item, focus);
  const parts = usualDivision(item)?.parts ?? [];
  const busiest = Math.max(1, ...nodes.map(degree));
  const size = counted(net.size[item], "node");
  return {
    links: (layer) => linksAmong(nodes, layer),
    widest: 34,
    positions: item === net.root && net.positions,
    discs: nodes.map((node) => ({
      node,
      radius: 0.2 + 0.8 * Math.sqrt(degree(node) / busiest),
      colour: net.colour[parts.find((part) => holds(part, node)) ?? (item === net.root ? net.community[node] : item)],
      square: net.sides[node] === 1,
      pale: isUnsure(node),
      label: net.names[node],
      hint: `${net.names[node]}: ${titleOf(net.community[node])}`,
    })),
    caption: [
      `${nodes.length < net.size[item] ? `The ${nodes.length} best connected of ${size}` : size}, sized by their links.`,
      net.sides.length && `Circles: ${net.sideNames[0]}. Squares: ${net.sideNames[1]}.`,
      nodes.some(isUnsure) && "Pale ones may belong elsewhere.",
      net.directed && "An arrow is a link that goes one way.",
    ],
  };
}
