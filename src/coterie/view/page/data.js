// The network, as view/contents.py packs it. Nodes are numbered along the tree, so that every item
// (a community, or a group of them) holds a range of nodes, and a community's key members come first.

const unpacked = new Map();

function block(name) {
  if (!unpacked.has(name)) unpacked.set(name, unpack(document.getElementById(`data-${name}`)));
  return unpacked.get(name);
}

async function unpack(holder) {
  const text = atob(holder.textContent);
  const zipped = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) zipped[at] = text.charCodeAt(at);
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("deflate"));
  if (holder.dataset.kind === "json") return new Response(stream).json();
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 4;
  const words = new Uint32Array(count);
  for (let plane = 0; plane < 4; plane++) {
    for (let at = 0; at < count; at++) words[at] |= planes[plane * count + at] << (8 * plane);
  }
  if (holder.dataset.kind === "float") return new Float32Array(words.buffer);
  return new Int32Array(words.buffer).map((word) => (word >>> 1) ^ -(word & 1));
}

async function loadNetwork() {
  const [net, names, counts, gaps, weights] = await Promise.all(
    ["outline", "names", "counts", "gaps", "weights"].map(block),
  );
  const k = net.ids.length;
  Object.assign(net, { names, k, root: k + net.children.length - 1, parent: [] });
  net.community = new Int32Array(names.length);
  for (let item = 0; item < k; item++) {
    net.community.fill(item, net.start[item], net.start[item] + net.size[item]);
  }
  net.children.forEach((children, group) => children.forEach((child) => { net.parent[child] = k + group; }));
  return Object.assign(net, bothWays(counts, gaps, weights));
}

// Each edge is stored once, as the gap from the neighbour before it.
function bothWays(counts, gaps, halfWeights) {
  const n = counts.length;
  const first = new Int32Array(n + 1);
  const walk = (visit) => {
    for (let node = 0, edge = 0; node < n; node++) {
      for (let left = counts[node], other = node; left > 0; left--, edge++) {
        visit(node, (other += gaps[edge]), edge);
      }
    }
  };
  walk((node, other) => { first[node + 1]++; first[other + 1]++; });
  for (let node = 0; node < n; node++) first[node + 1] += first[node];
  const free = first.slice();
  const neighbours = new Int32Array(first[n]);
  const weights = new Float32Array(first[n]);
  walk((node, other, edge) => {
    weights[free[node]] = weights[free[other]] = halfWeights.length ? halfWeights[edge] : 1;
    neighbours[free[node]++] = other;
    neighbours[free[other]++] = node;
  });
  return { first, neighbours, weights };
}

function eachEdge({ start, size, first, neighbours, weights }, item, visit) {
  for (let node = start[item]; node < start[item] + size[item]; node++) {
    for (let at = first[node]; at < first[node + 1]; at++) visit(node, neighbours[at], weights[at]);
  }
}

const range = (start, count) => Array.from({ length: count }, (_, at) => start + at);
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const degree = (net, node) => net.first[node + 1] - net.first[node];
const childrenOf = (net, item) => (item < net.k ? [] : net.children[item - net.k]);
const holds = (net, item, node) => node >= net.start[item] && node < net.start[item] + net.size[item];
const keyMembers = (net, community, top) => range(net.start[community], Math.min(top, net.size[community]));
const bridges = (net, community) => net.bridges[community].map((offset) => net.start[community] + offset);

function communitiesOf(net, item) {
  return item < net.k ? [item] : childrenOf(net, item).flatMap((child) => communitiesOf(net, child));
}

function neighboursOf(net, node) {
  const slots = range(net.first[node], degree(net, node));
  const other = (slot) => net.neighbours[slot];
  slots.sort((a, b) => net.weights[b] - net.weights[a] || degree(net, other(b)) - degree(net, other(a)));
  return slots.map(other);
}

// The member that an item is known by: the key member of its largest part.
const leader = (net, item) => net.names[net.start[item]];

function titleOf(net, item) {
  if (item === net.root) return "Whole network";
  if (item < net.k) return `${item === net.background ? "Background" : "Community"} ${net.ids[item]}`;
  if (net.pooled[item - net.k]) {
    const count = communitiesOf(net, item).length;
    return count === net.size[item] ? counted(count, "lone node") : counted(count, "other community", "other communities");
  }
  const nested = net.parent[item] !== net.root && !net.pooled[net.parent[item] - net.k];
  return `${nested ? "Subgroup" : "Group"} around ${leader(net, item)}`;
}
