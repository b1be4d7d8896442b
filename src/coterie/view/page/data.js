// The network, as view/contents.py packs it.

const net = {};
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
  const [outline, names, ids, sides, confidence, ...edges] = await Promise.all(
    ["outline", "names", "ids", "sides", "confidence", "counts", "gaps", "weights", "marks"].map(block),
  );
  Object.assign(net, outline, { names, ids, sides, confidence }, bothWays(...edges));
  Object.assign(net, { k: net.labels.length, root: net.size.length - 1, parent: [] });
  net.community = new Int32Array(names.length);
  for (let item = 0; item < net.k; item++) net.community.fill(item, net.start[item], net.start[item] + net.size[item]);
  net.children.forEach((children, item) => children.forEach((child) => { net.parent[child] = item; }));
  net.noise = !net.kind.includes("community");
}

// Each linked pair is stored once, as the gap from the neighbour before it. A slot is one end's view of it.
function bothWays(counts, gaps, halfWeights, halfMarks) {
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
  const marks = new Int32Array(halfMarks.length && first[n]);
  walk((node, other, edge) => {
    weights[free[node]] = weights[free[other]] = halfWeights.length ? halfWeights[edge] : 1;
    if (marks.length) [marks[free[node]], marks[free[other]]] = [halfMarks[edge], ~halfMarks[edge]];
    neighbours[free[node]++] = other;
    neighbours[free[other]++] = node;
  });
  return { first, neighbours, weights, marks };
}

const range = (start, count) => Array.from({ length: count }, (_, at) => start + at);
const degree = (node) => net.first[node + 1] - net.first[node];
const isUnsure = (node) => net.confidence[node] < net.sureFrom;

// The ties of a slot in a directed, signed or layered network: each with layer, sign, out and into.
function tiesOf(slot) {
  if (!net.marks.length) return [];
  const mark = net.marks[slot];
  return mark >= 0 ? net.patterns[mark] : net.patterns[~mark].map((tie) => ({ ...tie, out: tie.into, into: tie.out }));
}

// A node's slots, the heaviest first.
function slotsOf(node) {
  const busy = (slot) => degree(net.neighbours[slot]);
  return range(net.first[node], degree(node)).sort((a, b) => net.weights[b] - net.weights[a] || busy(b) - busy(a));
}

const neighboursOf = (node) => slotsOf(node).map((slot) => net.neighbours[slot]);

// The weight of a node's links inside its community, or outside: what ranks key members, and bridges.
function strength(node, inside) {
  let sum = 0;
  for (let slot = net.first[node]; slot < net.first[node + 1]; slot++) {
    if ((net.community[net.neighbours[slot]] === net.community[node]) === inside) sum += net.weights[slot];
  }
  return Number((sum * net.unit).toPrecision(7)); // Later digits are rounding.
}
