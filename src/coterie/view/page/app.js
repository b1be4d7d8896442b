// Moving about: the trail, the side panel and the search.

const LISTED = 8;
let visit = 0; // An answer that arrives after the reader has moved on is dropped.
let mapped; // The item whose members are on the map.

async function showMap(net, item, members, focus) {
  const trail = [];
  for (let step = item; step !== undefined; step = net.parent[step]) trail.unshift(step);
  byId("trail").replaceChildren(...trail.map((step) => element("button", { onclick: () => showItem(net, step) }, titleOf(net, step))));
  Object.assign(byId("show-groups"), { ariaPressed: !members, disabled: item < net.k, onclick: () => showMap(net, item, false) });
  Object.assign(byId("show-members"), { ariaPressed: members, onclick: () => showMap(net, item, true, focus) });
  const scene = members ? membersScene(net, item, focus) : partsScene(net, item);
  mapped = members ? item : undefined;
  byId("caption").textContent = `${scene.caption}; scroll to zoom, drag to pan.`;
  byId("atlas").scrollIntoView({ block: "nearest" });
  await drawScene(byId("map"), scene, (disc) => ("node" in disc ? showNode(net, disc.node) : showItem(net, disc.item)));

}

function showItem(net, item) {
  visit++;
  byId("details").replaceChildren(
    element("h2", {}, titleOf(net, item)),
    ...(item < net.k ? communityDetails(net, item) : groupDetails(net, item)),
  );
  listCommunities(net, item);
  const small = item === net.root && (net.k === 1 || net.names.length <= MOST_MEMBERS);
  return showMap(net, item, item < net.k || small);
}

function groupDetails(net, group) {
  const communities = counted(communitiesOf(net, group).length, "community", "communities");
  const parts = childrenOf(net, group).map((part) => entry(
    itemLink(net, part, part < net.k ? `${titleOf(net, part)} · ${leader(net, part)}` : titleOf(net, part)),
    counted(net.size[part], "node"),
  ));
  return [quiet(`${counted(net.size[group], "node")} in ${communities}`), section("Parts", "parts", parts)];
}

function communityDetails(net, community) {
  const ties = new Map();
  eachEdge(net, community, (_, other) => ties.set(net.community[other], (ties.get(net.community[other]) ?? 0) + 1));
  const inner = (ties.get(community) ?? 0) / 2;
  ties.delete(community);
  const closest = [...ties].sort((a, b) => b[1] - a[1]).slice(0, 5);
  const outward = (node) => neighboursOf(net, node).filter((other) => net.community[other] !== community).length;
  const traits = net.attributes.map((attribute) => [attribute.name, typical(attribute, community)]).filter(([, trait]) => trait);
  return [
    quiet(`${counted(net.size[community], "node")}, with ${counted(inner, "link")} among them`),
    section("Dominant attributes", "traits", traits.map(([name, trait]) => entry(`${name}: ${trait.text}`, `${trait.overall} overall`))),
    section("Key members", "key-members", keyMembers(net, community, 5).map((node) => entry(nodeLink(net, node), counted(degree(net, node), "link")))),
    section("Bridges", "bridges", bridges(net, community).map((node) => entry(nodeLink(net, node), `${counted(outward(node), "link")} out`))),
    section("Most linked with", "ties", closest.map(([other, count]) => entry(itemLink(net, other), counted(count, "link")))),
  ];
}

async function showNode(net, node) {
  const thisVisit = ++visit;
  const [advice, ids] = await Promise.all([recommendations(net, node), block("ids")]);
  if (thisVisit !== visit) return;
  const community = net.community[node];
  const neighbours = neighboursOf(net, node);
  const inside = neighbours.filter((other) => net.community[other] === community).length;
  const linked = element("p", {}, nodeLinks(net, neighbours.slice(0, 30)));
  if (neighbours.length > 30) linked.append(` and ${fixed(0)(neighbours.length - 30)} more`);
  const entries = advice.map(({ candidate, reason }) => entry(nodeLink(net, candidate), reason, "stacked"));
  byId("matches").replaceChildren();
  byId("details").replaceChildren(
    element("h2", {}, net.names[node]),
    quiet(`${ids.length ? `Id ${ids[node]}. ` : ""}${counted(neighbours.length, "link")}, ${fixed(0)(inside)} within its community`),
    element("p", {}, itemLink(net, community)),
    section("Recommended links", "recommended", entries.length ? entries : [quiet("Nothing to recommend.")]),
    section("Linked to", "linked", neighbours.length ? [linked] : []),
  );
  const item = mapped !== undefined && holds(net, mapped, node) ? mapped : community;
  listCommunities(net, community);
  await showMap(net, item, true, node);
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Whole names first, then beginnings, then any part; among equals, the best connected.
async function findNodes(net, query) {
  const ids = await block("ids");
  net.searchable ??= [net.names, ids].filter((texts) => texts.length).map((texts) => texts.map(folded));
  const wanted = folded(query);
  const fit = (text) => (text === wanted ? 3 : text.startsWith(wanted) ? 2 : +text.includes(wanted));
  const found = [];
  for (let node = 0; node < net.names.length; node++) {
    const best = net.names[node] === query ? 4 : net.searchable.reduce((most, texts) => Math.max(most, fit(texts[node])), 0);
    if (best) found.push([best, node]);
  }
  return found.sort((a, b) => b[0] - a[0] || degree(net, b[1]) - degree(net, a[1])).map(([, node]) => node);
}

async function search(net, open) {
  const query = byId("search").value.trim();
  const nodes = query ? await findNodes(net, query) : [];
  if (query !== byId("search").value.trim()) return;
  if (open && nodes.length) return showNode(net, nodes[0]);
  const entries = nodes.slice(0, LISTED).map((node) => entry(nodeLink(net, node), titleOf(net, net.community[node])));
  if (nodes.length > LISTED) entries.push(quiet(`and ${fixed(0)(nodes.length - LISTED)} more`));
  if (query && !nodes.length) entries.push(quiet("No node has that name."));
  byId("matches").replaceChildren(...entries);
}

async function start() {
  const net = await loadNetwork();
  byId("search").oninput = () => search(net, false);
  byId("search").onkeydown = (event) => { if (event.key === "Enter") search(net, true); };
  await showItem(net, net.root);
  scrollTo(0, 0);
  document.body.dataset.ready = Math.round(performance.now());
  await search(net, false);
}

start().catch((error) => {
  byId("caption").textContent = `The report could not be opened: ${error.message}`;
  throw error;
});
