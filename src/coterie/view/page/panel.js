// The panel beside the map: what there is to say of the open item or node.

const PARTS_LISTED = 10;
const TIES_LISTED = 5;
const NEIGHBOURS_LISTED = 30;
const ON_ITS_OWN = {
  strong: "Even on its own, it is more than chance.",
  weak: "On its own, it may be chance.",
  none: "On its own, it is too faint to tell from chance.",
};

const paragraph = (...content) => element("p", {}, ...content);

function itemPanel(item) {
  const parts = holdsCommunities(item) ? usualDivision(item)?.parts ?? net.children[item] : net.children[item];
  const row = (part) => entry(itemLink(part), counted(net.size[part], "node"));
  return [
    quiet(measures(item)),
    ...(isCommunity(item) ? communityFacts(item) : [paragraph(explanation(item))]),
    paragraph(element("button", { id: "all-members", onclick: showMembers }, `List ${net.size[item] === 1 ? "its member" : `all ${whole(net.size[item])} members`}`)),
    ...(isCommunity(item) ? communitySections(item) : []),
    net.noise && net.k === 1 ? "" : section(divisionName(parts), "parts", growing(parts, PARTS_LISTED, row)),
  ];
}

function measures(item) {
  const facts = [counted(net.size[item], "node")];
  if (net.sides.length) {
    const second = membersOf(item).filter((node) => net.sides[node]).length;
    facts[0] += ` (${net.sideNames[0]}: ${whole(net.size[item] - second)}, ${net.sideNames[1]}: ${whole(second)})`;
  }
  if (isCommunity(item)) facts.unshift(`${capital(nounFor("community")[0])} ${net.labels[item]}`);
  if (item < net.k) facts.push(counted(net.edges[item], net.marks.length ? "linked pair" : "link"));
  const count = (item === net.root || net.pooled[item]) && holdsCommunities(item) && communitiesOf(item).filter(isCommunity).length;
  if (count) facts.push(counted(count, ...nounFor("community")));
  return facts.join(" · ");
}

function explanation(item) {
  if (net.noise && item === net.root) return "This network has no communities.";
  if (net.kind[item] === "background") return "These nodes are in no community.";
  if (net.kind[item] !== "piece") return "";
  return item < net.k ? "This piece has no link to any other node. It is not a community." : "These pieces have no links between them. They are not communities.";
}

function communityFacts(community) {
  const evidence = net.evidence?.[community] ?? null;
  const unsure = membersOf(community).filter(isUnsure).length;
  return [
    net.distinctions[community] && paragraph(element("strong", {}, "What sets it apart. "), `${net.distinctions[community]}.`),
    paragraph(evidence === null ? "" : `${ON_ITS_OWN[gradeOf(evidence)]} `, unsure ? `${counted(unsure, "member")} may belong elsewhere.` : ""),
  ];
}

function communitySections(community) {
  const members = (offsets, inside) => ranked(offsets, community).map((node) => entry(nodeLink(node), strengthText(node, inside)));
  const keys = net.keysBySide.map((offsets, side) => section(`Key members: ${net.sideNames[side]}`, `key-members-${side}`, members(offsets, true)));
  const typical = net.attributes.filter((attribute) => attribute.typical[community]);
  const { others, layers } = countLinks(community);
  const closest = (sign) => growing(
    [...others[sign]].filter(([other]) => other !== community).sort((a, b) => b[1] - a[1]),
    TIES_LISTED,
    ([other, count]) => entry(itemLink(other), counted(count, sign > 0 ? "link" : "negative link")),
  );
  return [
    ...(keys.length ? keys : [section("Key members", "key-members", members(net.keys, true))]),
    section("Typical of its members", "traits", typical.map(({ name, typical, overall }) => entry(`${name}: ${typical[community]}`, `${overall[community]} overall`))),
    section("Links inside, by layer", "layers", net.layers.map((name, layer) => entry(name, counted(layers[layer], "link")))),
    section("Bridges", "bridges", members(net.bridges, false)),
    section("Most linked with", "ties", closest(1)),
    section("Most opposed to", "opposed", closest(-1)),
  ];
}

// A community's links to each other one, by sign, and its inner links in each layer.
function countLinks(community) {
  const others = { 1: new Map(), [-1]: new Map() };
  const layers = net.layers.map(() => 0);
  eachSlot(community, (node, neighbour, slot) => {
    const other = net.community[neighbour];
    for (const { sign, layer, out, into } of net.marks.length ? tiesOf(slot) : [{ sign: 1 }]) {
      const count = net.directed ? out + into : 1;
      others[sign].set(other, (others[sign].get(other) ?? 0) + count);
      if (layers.length && other === community && node < neighbour) layers[layer] += count;
    }
  });
  return { others, layers };
}

function nodePanel(node, advice) {
  const community = net.community[node];
  const inside = neighboursOf(node).filter((other) => net.community[other] === community).length;
  const facts = [
    net.sideNames[net.sides[node]],
    net.ids.length && `Id ${net.ids[node]}`,
    `Linked with ${counted(degree(node), "node")}${isCommunity(community) ? `, ${whole(inside)} in its ${nounFor("community")[0]}` : ""}`,
  ];
  const sure = net.confidence.length && net.kind[community] !== "piece";
  return [
    quiet(facts.filter(Boolean).join(" · ")),
    paragraph(itemLink(community)),
    sure ? element("p", { id: "confidence" }, `${net.confidence[node]}% confidence that it belongs there${isUnsure(node) ? ": it may belong elsewhere" : ""}.`) : "",
    ...linkSections(node),
    section("Recommended links", "recommended", advice.length
      ? advice.map((one) => entry(nodeLink(one.candidate), reasonFor(node, one), "stacked"))
      : [quiet("Nothing to recommend.")]),
  ];
}

// A node's neighbours, under a heading for each layer, sign and direction.
function linkSections(node) {
  const lists = new Map();
  for (const slot of slotsOf(node)) {
    for (const heading of net.marks.length ? tiesOf(slot).flatMap(headingsOf) : ["Linked to"]) {
      if (!lists.has(heading)) lists.set(heading, []);
      lists.get(heading).push(net.neighbours[slot]);
    }
  }
  const list = (heading) => element("div", { className: "names" }, ...growing(lists.get(heading), NEIGHBOURS_LISTED, nodeLink));
  return [element("div", { id: "linked" }, ...[...lists.keys()].sort().map((heading) => element("section", {}, element("h3", {}, heading), list(heading))))];
}

function headingsOf({ layer, sign, out, into }) {
  const ways = net.directed ? [out && "links to", into && "links from"].filter(Boolean) : ["links with"];
  const prefix = (layer === null ? "" : `${net.layers[layer]}: `) + (sign < 0 ? "negative " : "");
  return ways.map((way) => prefix + way);
}
