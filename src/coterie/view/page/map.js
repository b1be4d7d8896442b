// The map, in SVG. The camera outlives a change of focus, of layer or of the window's size.

const MOST_ZOOM = 40;
const MOST_ARROWS = 1000;
const atlas = { camera: { zoom: 1, x: 0, y: 0 } };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function showMap() {
  const { item, drawn, node, layer } = place;
  const indexOf = (scene) => (node === undefined ? -1 : scene.discs.findIndex((disc) => disc.node === node));
  if (atlas.item !== item || atlas.drawn !== drawn || (node !== undefined && indexOf(atlas.scene) < 0)) {
    const division = divisionsOf(item).find(({ view }) => view === drawn);
    const scene = division ? partsScene(item, division.parts) : membersScene(item, node);
    const friendly = () => scene.links().filter(({ weight }) => weight > 0);
    const spots = scene.positions || arrange(scene.discs.map((disc) => disc.radius), friendly(), 1.25);
    Object.assign(atlas, { item, drawn, scene, spots, camera: { zoom: 1, x: 0, y: 0 } });
  }
  const { scene } = atlas;
  Object.assign(atlas, { focus: indexOf(scene), links: scene.links(layer) });
  atlas.marks = scene.discs.map((disc, at) => shape(
    "a",
    { href: addressOf("node" in disc ? nodePlace(disc.node) : itemPlace(disc.item)), tabindex: at === Math.max(0, atlas.focus) ? 0 : -1, "aria-label": disc.hint },
    shape("title", {}, disc.hint),
    shape("rect", {
      class: "point", fill: disc.colour, "fill-opacity": disc.pale ? 0.35 : 1,
      stroke: at === atlas.focus ? "#1b2430" : disc.pale ? disc.colour : "#fff", "stroke-width": at === atlas.focus ? 3 : 1,
    }),
  ));
  atlas.lines = shape("g", { fill: "none" });
  atlas.labels = shape("g", {
    "pointer-events": "none", "font-size": LABEL_SIZE, "font-family": getComputedStyle(document.body).fontFamily, "text-anchor": "middle", "aria-hidden": true,
    fill: "#1b2430", stroke: "#fff", "stroke-opacity": 0.85, "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke",
  });
  byId("map").replaceChildren(shape("svg", {}, atlas.lines, ...atlas.marks, atlas.labels));
  byId("caption").textContent = [
    ...scene.caption,
    atlas.links.some(({ weight }) => weight < 0) && "Dashed red lines are negative.",
    atlas.links.length > MOST_LINES && "Some links are left out.",
    matchMedia("(pointer: coarse)").matches ? "Tap to open; two fingers zoom and move." : "Click to open, drag to move, and Ctrl + wheel to zoom.",
  ].filter(Boolean).join(" ");
  drawMap();
  if (atlas.focus >= 0) bringIntoFrame(atlas.focus);
}

// Where the discs are on the screen. The layout's long axis follows the frame's, and stretches a little.
function project(width, height) {
  const { scene, spots, camera } = atlas;
  const centred = (values) => {
    const reach = (side) => Math.max(...values.map((value, at) => side * value + scene.discs[at].radius));
    const [high, low] = [reach(1), -reach(-1)];
    return [values.map((value) => value - (high + low) / 2), Math.max(high - low, 1)];
  };
  const [[xs, wide], [ys, tall]] = (width < height ? [spots.y, spots.x] : [spots.x, spots.y]).map(centred);
  const scale = Math.min(70, (0.8 * width) / wide, (height - 60) / tall);
  const [across, down] = [(0.8 * width) / wide, (height - 60) / tall].map((room) => Math.min(1.5 * scale, room));
  const unit = Math.min(scene.widest, (scene.positions ? 1.7 : 2) * scale) * Math.sqrt(camera.zoom);
  return scene.discs.map((disc, at) => ({
    x: width / 2 + camera.zoom * (xs[at] * across - camera.x * width),
    y: height / 2 + camera.zoom * (ys[at] * down - camera.y * height),
    r: Math.max(2.5, (disc.radius * unit) / 2),
  }));
}

function drawMap() {
  const { clientWidth: width, clientHeight: height, firstChild: svg } = byId("map");
  const { discs } = atlas.scene;
  const set = (target, attributes) => Object.entries(attributes).forEach(([name, value]) => target.setAttribute(name, value));
  atlas.points = project(width, height);
  set(svg, { width, height });
  atlas.points.forEach(({ x, y, r }, at) => {
    const half = discs[at].square ? 0.88 * r : r;
    set(atlas.marks[at].lastChild, { x: x - half, y: y - half, width: 2 * half, height: 2 * half, rx: discs[at].square ? 1 : r });
  });
  atlas.lines.replaceChildren(...linePaths());
  atlas.labels.replaceChildren(...fittingLabels(discs, atlas.points, atlas.focus, width, height).map(({ lines, x, y, up }) => shape(
    "text", {}, ...lines.map((line, row) => shape("tspan", { x, y: y - up + (row + 0.78) * LINE_HEIGHT }, line)),
  )));
}

// One path for each style of line.
function linePaths() {
  const { links, points, focus } = atlas;
  const stride = Math.ceil(links.length / MOST_LINES);
  const drawn = links.filter(({ a, b }, at) => at % stride === 0 || a === focus || b === focus);
  const usual = Float64Array.from(drawn, ({ weight }) => Math.abs(weight)).sort()[drawn.length >> 1];
  const paths = new Map();
  const add = (style, d) => paths.set(JSON.stringify(style), (paths.get(JSON.stringify(style)) ?? "") + d);
  for (const { a, b, weight, arrow } of drawn) {
    const near = a === focus || b === focus;
    const colour = weight < 0 ? "#c62828" : near ? "#1b2430" : "#6e7c91";
    const opacity = near ? 0.75 : drawn.length > 1000 ? 0.18 : 0.38;
    const band = [1.5, 4].filter((times) => Math.abs(weight) > times * usual).length;
    const line = { stroke: colour, opacity, "stroke-width": [near ? 1.2 : 0.8, 1.8, 3.4][band], "stroke-dasharray": weight < 0 ? "5 4" : "none" };
    add(line, `M${points[a].x},${points[a].y}L${points[b].x},${points[b].y}`);
    if (arrow && (near || drawn.length <= MOST_ARROWS)) add({ class: "arrows", fill: colour, opacity: 0.8 }, arrowhead(points[a], points[b]));
  }
  return [...paths].map(([style, d]) => shape("path", { ...JSON.parse(style), d }));
}

function arrowhead(from, to) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  return `M${to.x - dx * (to.r + 1)},${to.y - dy * (to.r + 1)}l${-7 * dx - 2.5 * dy},${-7 * dy + 2.5 * dx}l${5 * dy},${-5 * dx}z`;
}

// Moves the picture by (dx, dy) pixels, then zooms about a point of the window, or about the middle.
function moveCamera({ factor = 1, dx = 0, dy = 0, about }) {
  const { camera } = atlas;
  const frame = byId("map").getBoundingClientRect();
  const zoom = Math.min(MOST_ZOOM, Math.max(1, camera.zoom * factor));
  const moved = (centre, shift, offset) => Math.min(0.5, Math.max(-0.5, centre + (offset - shift) / camera.zoom - offset / zoom));
  atlas.camera = {
    zoom,
    x: moved(camera.x, dx / frame.width, about ? (about.x - frame.left) / frame.width - 0.5 : 0),
    y: moved(camera.y, dy / frame.height, about ? (about.y - frame.top) / frame.height - 0.5 : 0),
  };
  drawMap();
}

function bringIntoFrame(at) {
  const { clientWidth: width, clientHeight: height } = byId("map");
  const { x, y } = atlas.points[at];
  if (x < 0 || x > width || y < 0 || y > height) moveCamera({ dx: width / 2 - x, dy: height / 2 - y });
}
