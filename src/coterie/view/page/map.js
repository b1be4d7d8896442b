// The map: one item at a time, drawn by Plotly as discs for its parts or for its members.

const MOST_MEMBERS = 400;
const MOST_LINES = 4000;
const LINES_PER_PART = 3;
const LABEL_LENGTH = 26;
const ALWAYS_NAMED = 10;

// Plotly reads a few HTML tags in its text.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text) => ([...text].length > LABEL_LENGTH ? `${[...text].slice(0, LABEL_LENGTH - 1).join("")}…` : text);

function partsScene(net, item) {
  const parts = childrenOf(net, item);
  const partOf = new Int32Array(net.names.length).fill(-1);
  parts.forEach((part, at) => {
    // A pool of leftovers is no group, and its ties would make it look like a hub.
    if (!net.pooled[part - net.k]) partOf.fill(at, net.start[part], net.start[part] + net.size[part]);
  });
  const between = new Float64Array(parts.length ** 2);
  eachEdge(net, item, (node, other, weight) => {
    if (partOf[node] >= 0 && partOf[other] > partOf[node]) between[partOf[node] * parts.length + partOf[other]] += weight;
  });
  const links = [];
  between.forEach((weight, at) => weight && links.push([Math.floor(at / parts.length), at % parts.length, weight]));
  // Each part keeps its strongest links: all of them would hide the structure.
  const drawn = parts.map(() => 0);
  const strongest = links.sort((a, b) => b[2] - a[2]).filter(([a, b]) => Math.min(drawn[a]++, drawn[b]++) < LINES_PER_PART);
  const largest = Math.max(...parts.map((part) => net.size[part]));
  return {
    links: strongest,
    widest: 130,
    discs: parts.map((part) => ({
      item: part,
      radius: Math.max(0.12, Math.sqrt(net.size[part] / largest)),
      colour: net.colour[part],
      label: net.pooled[part - net.k] ? titleOf(net, part) : leader(net, part),
      hint: [titleOf(net, part), counted(net.size[part], "node")],
    })),
    caption: "Each disc is a community or a group of them, sized by its nodes and named after a key member. Lines are its strongest ties. Click to open",
  };
}

function membersScene(net, item, focus) {
  const size = net.size[item];
  const whole = item === net.root && net.positions;
  let nodes = range(net.start[item], size);
  if (!whole && size > MOST_MEMBERS) {
    const near = focus === undefined ? [] : [focus, ...neighboursOf(net, focus).filter((node) => holds(net, item, node))];
    if (item >= net.k) nodes.sort((a, b) => degree(net, b) - degree(net, a));
    nodes = [...new Set([...near.slice(0, MOST_MEMBERS / 2), ...nodes.slice(0, MOST_MEMBERS)])].slice(0, MOST_MEMBERS);
  }
  const place = new Map(nodes.map((node, at) => [node, at]));
  const links = [];
  nodes.forEach((node, at) => {
    for (let slot = net.first[node]; slot < net.first[node + 1]; slot++) {
      const other = place.get(net.neighbours[slot]);
      if (other > at) links.push([at, other, net.weights[slot]]);
    }
  });
  const colourOf = (node) => net.colour[childrenOf(net, item).find((part) => holds(net, part, node)) ?? item];
  const busiest = Math.max(1, ...nodes.map((node) => degree(net, node)));
  const shown = nodes.length < size ? `The ${nodes.length} best connected of ${counted(size, "node")}` : counted(size, "node");
  return {
    links,
    widest: 34,
    positions: whole,
    focus: place.get(focus),
    discs: nodes.map((node) => ({
      node,
      radius: 0.2 + 0.8 * Math.sqrt(degree(net, node) / busiest),
      colour: colourOf(node),
      label: net.names[node],
      hint: [net.names[node], `${titleOf(net, net.community[node])}, ${counted(degree(net, node), "link")}`],
    })),
    caption: `${shown}, sized by their links${links.length > MOST_LINES ? ", of which some are left out" : ""}. Click one for its recommendations`,
  };
}

function lineTraces({ links, focus }, { x, y }) {
  const trace = (chosen, color, width) => ({
    type: "scatter", mode: "lines", hoverinfo: "skip", line: { color, width },
    x: chosen.flatMap(([a, b]) => [x[a], x[b], null]),
    y: chosen.flatMap(([a, b]) => [y[a], y[b], null]),
  });
  const stride = Math.ceil(links.length / MOST_LINES);
  const drawn = links.filter((_, at) => at % stride === 0);
  const heaviest = Math.max(...drawn.map((link) => link[2]));
  const varied = drawn.some((link) => link[2] < heaviest);
  const band = (link) => (varied ? Math.min(2, Math.floor(3 * Math.sqrt(link[2] / heaviest))) : 0);
  const ink = `rgba(110,124,145,${drawn.length > 1000 ? 0.18 : 0.38})`;
  return [
    ...[0.8, 1.8, 3.4].map((width, at) => trace(drawn.filter((link) => band(link) === at), ink, width)),
    trace(links.filter(([a, b]) => a === focus || b === focus), "rgba(27,36,48,0.7)", 1.3),
  ];
}

// The labels that fit at this zoom, each beside its disc and clear of the others, the largest first.
function fittingLabels({ discs, focus }, { x, y }, scale, sizes) {
  const circles = sizes.map((size, at) => ({ x: x[at] * scale, y: y[at] * scale, across: 0.4 * size, up: 0.4 * size }));
  const meets = (a) => (b) => Math.abs(a.x - b.x) < a.across + b.across && Math.abs(a.y - b.y) < a.up + b.up;
  const taken = [];
  const labels = discs.map(() => "");
  const sides = discs.map(() => "middle center");
  range(0, discs.length).sort((a, b) => (b === focus) - (a === focus) || sizes[b] - sizes[a]).forEach((at, rank) => {
    const text = shortened(discs[at].label);
    const [across, reach] = [3.5 * text.length + 2, 0.6 * sizes[at] + 2];
    const box = (side, dx, dy) => ({ side, x: circles[at].x + dx, y: circles[at].y + dy, across, up: 7 });
    const beside = [
      box("bottom center", 0, -reach - 7), box("top center", 0, reach + 7),
      box("middle right", reach + across, 0), box("middle left", -reach - across, 0),
    ].filter((spot) => !circles.some(meets(spot)));
    const upon = box("middle center", 0, 0);
    const spots = 2 * across + 16 < sizes[at] ? [upon] : rank < ALWAYS_NAMED ? [...beside, upon] : beside;
    const spot = spots.find((candidate) => !taken.some(meets(candidate)));
    if (!spot) return;
    taken.push(spot);
    [labels[at], sides[at]] = [plain(text), spot.side];
  });
  return { labels, sides };
}

// Fits the places to the frame, widening a round layout a little. The scale is in pixels to a unit.
function fitted({ x, y }, radii, width, height) {
  const centred = (values) => {
    const reach = (side) => Math.max(...values.map((value, at) => side * value + radii[at]));
    const [high, low] = [reach(1), -reach(-1)];
    return [values.map((value) => value - (high + low) / 2), Math.max(high - low, 1)];
  };
  const [[xs, wide], [ys, tall]] = [centred(x), centred(y)];
  const scale = Math.min(70, 0.76 * width / wide, (height - 50) / tall);
  const stretch = Math.min(1.5, 0.76 * width / wide / scale);
  return { places: { x: xs.map((value) => value * stretch), y: ys }, scale };
}

async function drawScene(holder, scene, choose) {
  const { discs, links } = scene;
  const [width, height] = [holder.clientWidth, holder.clientHeight];
  const radii = discs.map((disc) => disc.radius);
  const { places, scale } = fitted(scene.positions || arrange(radii, links, Math.sqrt(width / height)), radii, width, height);
  const unit = Math.min(scene.widest, (scene.positions ? 1.7 : 2) * scale);
  const dressed = (zoom) => {
    const sizes = radii.map((radius) => Math.max(4, radius * unit * Math.sqrt(zoom)));
    return { sizes, ...fittingLabels(scene, places, scale * zoom, sizes) };
  };
  const { sizes, labels, sides } = dressed(1);
  const axis = (pixels) => ({ visible: false, range: [-1, 1].map((side) => (side * pixels) / 2 / scale) });
  const traces = [...lineTraces(scene, places), {
    type: "scatter", mode: "markers+text", ...places, text: labels, textposition: sides,
    textfont: { size: 11.5, color: "#1b2430" },
    hoverinfo: "text", hovertext: discs.map((disc) => disc.hint.map(plain).join("<br>")),
    marker: {
      size: sizes, opacity: 1, color: discs.map((disc) => disc.colour),
      line: { color: discs.map((_, at) => (at === scene.focus ? "#1b2430" : "#fff")), width: discs.map((_, at) => (at === scene.focus ? 3 : 1)) },
    },
  }];
  await Plotly.newPlot(holder, traces, {
    xaxis: axis(width), yaxis: { ...axis(height), scaleanchor: "x" },
    margin: { l: 0, r: 0, t: 0, b: 0 }, showlegend: false, dragmode: "pan", hovermode: "closest",
    font: { family: getComputedStyle(holder).fontFamily }, hoverlabel: { bgcolor: "#fff" },
  }, {
    // Naming the buttons leaves out any that would send the chart elsewhere.
    modeBarButtons: [["zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
    scrollZoom: true, responsive: true, displaylogo: false, doubleClick: "reset", showTips: false,
  });
  // Plotly must finish with the click before the plot is replaced.
  holder.on("plotly_click", ({ points }) => setTimeout(choose, 0, discs[points[0].pointNumber]));
  holder.on("plotly_relayout", () => {
    const [low, high] = holder.layout.xaxis.range;
    const zoomed = dressed(holder.clientWidth / (high - low) / scale);
    Plotly.restyle(holder, { "marker.size": [zoomed.sizes], text: [zoomed.labels], textposition: [zoomed.sides] }, traces.length - 1);
  });
}
