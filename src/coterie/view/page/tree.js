// The tree of view/outline.py. Nodes are numbered along it, so every item (a community, a group of
// them or a subgroup of one) holds a range of nodes. Items under net.k are the result's own groups.

const MOST_DISCS = 120;

const holds = (item, node) => node >= net.start[item] && node < net.start[item] + net.size[item];
const membersOf = (item) => range(net.start[item], net.size[item]);
const isCommunity = (item) => item < net.k && net.kind[item] === "community";
const ranked = (offsets, community) => offsets[community].map((offset) => net.start[community] + offset);
const holdsCommunities = (item) => item >= net.k && net.kind[item] !== "subgroup";
const communitiesOf = (item) => (item < net.k ? [item] : net.children[item].flatMap(communitiesOf));
const leaderOf = (item) => net.names[net.start[item]]; // The key member of its largest part.
const trailTo = (item) => (item === undefined ? [] : [...trailTo(net.parent[item]), item]);

function eachSlot(item, visit) {
  for (let node = net.start[item]; node < net.start[item] + net.size[item]; node++) {
    for (let slot = net.first[node]; slot < net.first[node + 1]; slot++) visit(node, net.neighbours[slot], slot);
  }
}

// Groups that are no better than chance are not called communities.
function nounFor(kind) {
  if (kind === "community") return net.grade === "none" ? ["group", "groups"] : ["community", "communities"];
  const noun = { background: "piece", subgroup: net.subgroupNoun }[kind] ?? kind;
  return [noun, `${noun}s`];
}

function titleOf(item) {
  if (item === net.root) return "Whole network";
  if (item < net.k) return net.titles[item];
  const kind = net.kind[item];
  if (!net.pooled[item]) {
    const what = kind === "group" ? counted(communitiesOf(item).length, ...nounFor("community")) : `${capital(net.subgroupNoun)} of ${whole(net.size[item])}`;
    return `${what} around ${leaderOf(item)}`;
  }
  if (kind === "background" && net.level[item] < 0) return "Background";
  const count = (part) => (net.pooled[part] ? net.children[part].reduce((sum, child) => sum + count(child), 0) : 1);
  if (count(item) === net.size[item]) return counted(count(item), "lone node");
  return `${whole(count(item))} ${kind === "piece" ? "small" : "smaller"} ${nounFor(kind)[1]}`;
}

// The largest first, with pools and what is no community at the end.
function byImportance(a, b) {
  const isRest = (item) => net.pooled[item] || net.kind[item] === "background" || net.kind[item] === "piece";
  return isRest(a) - isRest(b) || net.size[b] - net.size[a] || a - b;
}

function partsAt(item, level) {
  return net.children[item].flatMap((part) => (net.level[part] > level && net.children[part].length ? partsAt(part, level) : [part]));
}

// The ways to draw an item as discs, the coarsest first: its own parts, and each level that fits.
function divisionsOf(item) {
  const found = new Map([[net.children[item].length, { view: "parts", parts: net.children[item] }]]);
  for (let level = net.level[item] - 1; level >= 0; level--) {
    const parts = partsAt(item, level);
    if (parts.length <= MOST_DISCS) found.set(parts.length, { view: `level-${level}`, parts: parts.sort(byImportance) });
  }
  return [...found.values()].filter(({ parts }) => parts.length > 1);
}

// The finest division that splits no community; within one, the coarsest.
function usualDivision(item) {
  const divisions = divisionsOf(item);
  const own = holdsCommunities(item) && partsAt(item, net.ownLevel).length;
  return divisions.findLast(({ parts }) => parts.length <= own) ?? divisions[0];
}

function divisionName(parts) {
  const kinds = new Set(parts.map((part) => net.kind[part]));
  const kind = ["group", "subgroup", "community", "piece"].find((one) => kinds.has(one)) ?? "piece";
  return capital(nounFor(kind)[1]);
}
