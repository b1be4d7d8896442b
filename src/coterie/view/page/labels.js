// The labels that fit on the map: each whole, beside its disc and clear of the others.

const LABEL_SIZE = 11.5;
const LINE_HEIGHT = 13;
const LINE_WIDTH = 120;
const ALWAYS_NAMED = 10;
const ruler = document.createElement("canvas").getContext("2d");

// Lines break after spaces and hyphens, and within a word only if it is twice too long.
function wrapped(text) {
  ruler.font = `${LABEL_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
  const widthOf = (line) => ruler.measureText(line.trimEnd()).width;
  const words = text.split(/(?<=[\s-])/u).flatMap((word) => (widthOf(word) > 2 * LINE_WIDTH ? [...word] : [word]));
  const lines = [];
  for (const word of words) {
    if (lines.length && widthOf(lines.at(-1) + word) <= LINE_WIDTH) lines[lines.length - 1] += word;
    else lines.push(word);
  }
  return { lines, across: Math.max(0, ...lines.map(widthOf)) / 2 + 2, up: (lines.length * LINE_HEIGHT) / 2 };
}

// `points` are the discs on the screen, with x, y and r. The focus comes first, then the largest.
function fittingLabels(discs, points, focus, width, height) {
  const circles = points.map(({ x, y, r }) => ({ x, y, across: 0.8 * r, up: 0.8 * r }));
  const meets = (a) => (b) => Math.abs(a.x - b.x) < a.across + b.across && Math.abs(a.y - b.y) < a.up + b.up;
  const inFrame = ({ x, y, across = 0, up = 0 }) => x >= across && x <= width - across && y >= up && y <= height - up;
  const visible = range(0, discs.length).filter((at) => inFrame(points[at]));
  const taken = [];
  visible.sort((a, b) => (b === focus) - (a === focus) || points[b].r - points[a].r).forEach((at, rank) => {
    const { x, y, r } = points[at];
    const text = (discs[at].wrapped ??= wrapped(discs[at].label));
    const box = (dx, dy) => ({ ...text, x: x + dx, y: y + dy });
    const [dx, dy] = [r + 1 + text.across, r + 2 + text.up];
    const around = [box(0, dy), box(0, -dy), box(dx, 0), box(-dx, 0)];
    const clear = around.filter((spot) => !circles.some(meets(spot)));
    const upon = box(Math.max(0, text.across - x) - Math.max(0, x + text.across - width), 0);
    const spots = Math.hypot(text.across, text.up) < r ? [upon] : rank < ALWAYS_NAMED ? [...clear, upon] : clear;
    const spot = spots.find((candidate) => inFrame(candidate) && !taken.some(meets(candidate)));
    if (spot) taken.push(spot);
  });
  return taken;
}
