// The reader's place, which lives in the address, so that Back, reloading and sent links work.
// The map, the trail and the table show place.item. The panel shows place.node, if there is one.

let place;

function addressOf({ item, view, list, layer, node }) {
  const fields = {
    community: item < net.k ? net.labels[item] : undefined,
    group: item >= net.k && item !== net.root ? item - net.k : undefined,
    view, list, layer: net.layers[layer], node: net.names[node],
  };
  const text = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined)));
  return `#${text || "all"}`; // A bare "#" would scroll to the top of the page.
}

// Whatever in an address does not fit this network is left out.
function placeAt(address) {
  const fields = new URLSearchParams(address.slice(1));
  const among = (texts, name) => {
    const at = fields.has(name) ? texts.indexOf(fields.get(name)) : -1;
    return at < 0 ? undefined : at;
  };
  const group = /^\d+$/.test(fields.get("group")) ? Math.min(net.k + Number(fields.get("group")), net.root) : undefined;
  const node = among(net.names, "node");
  let item = among(net.labels, "community") ?? group ?? net.root;
  if (node !== undefined && !holds(item, node)) item = net.community[node];
  const views = ["members", ...divisionsOf(item).map(({ view }) => view)];
  return { item, node, view: views[among(views, "view")], list: ["members"][among(["members"], "list")], layer: among(net.layers, "layer") };
}

// Without a choice, what is small or has no parts shows its members.
function viewAt({ item, view, node }) {
  if (node !== undefined) return "members";
  const small = net.size[item] <= MOST_MEMBERS && (item === net.root || item < net.k);
  return view ?? (small ? "members" : usualDivision(item)?.view ?? "members");
}

const itemPlace = (item) => ({ item, layer: place.layer });

// A node opens where the reader is, if members are on the map there, and else in its community.
function nodePlace(node) {
  const stays = place.drawn === "members" && holds(place.item, node);
  return { ...(stays ? place : itemPlace(net.community[node])), node };
}

function go(address) {
  if (address === addressOf(place)) reveal();
  else location.hash = address;
}
