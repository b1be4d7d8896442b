// Moving the map by mouse, touch and keys. The wheel and one finger are left to scroll the page.

const ZOOM_STEP = 1.6;
const DRAG_FROM = 4;
const REACH = 12;

// A disc can be far smaller than a fingertip.
function openNearest({ clientX, clientY }) {
  const { left, top } = byId("map").getBoundingClientRect();
  const gaps = atlas.points.map(({ x, y, r }) => Math.hypot(left + x - clientX, top + y - clientY) - r);
  const least = Math.min(...gaps);
  if (least <= REACH) go(atlas.marks[gaps.indexOf(least)].getAttribute("href"));
}

function watchMouse(map) {
  let last;
  let dragged = false;
  map.addEventListener("mousedown", (event) => { [last, dragged] = [event.button ? undefined : event, false]; });
  map.addEventListener("dragstart", (event) => event.preventDefault());
  map.addEventListener("click", (event) => {
    if (dragged && event.detail) event.preventDefault();
    else if (!event.target.closest("a")) openNearest(event);
  });
  addEventListener("mouseup", () => { last = undefined; });
  addEventListener("mousemove", (event) => {
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!dragged && Math.hypot(dx, dy) < DRAG_FROM) return;
    [last, dragged] = [event, true];
    moveCamera({ dx, dy });
  });
  // A pinch on a touchpad arrives as Ctrl + wheel too.
  map.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    moveCamera({ factor: ZOOM_STEP ** -Math.max(-1, Math.min(1, event.deltaY / 50)), about: event });
  }, { passive: false });
}

function watchTouch(map) {
  let last;
  const pinch = (event) => {
    const [one, other] = event.touches;
    const now = other && {
      x: (one.clientX + other.clientX) / 2,
      y: (one.clientY + other.clientY) / 2,
      span: Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1,
    };
    if (now && event.cancelable) event.preventDefault();
    if (now && last && event.type === "touchmove") moveCamera({ factor: now.span / last.span, dx: now.x - last.x, dy: now.y - last.y, about: now });
    last = now;
  };
  for (const type of ["touchstart", "touchmove"]) map.addEventListener(type, pinch, { passive: false });
}

// The map is one stop for Tab. The arrows go from disc to disc.
function watchKeys(map) {
  map.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[event.key];
    const from = atlas.marks.indexOf(event.target);
    if (from < 0 || !(step || factor) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (factor) moveCamera({ factor });
    const to = (from + (step ?? 0) + atlas.marks.length) % atlas.marks.length;
    atlas.marks.forEach((mark, at) => mark.setAttribute("tabindex", at === to ? 0 : -1));
    bringIntoFrame(to);
    atlas.marks[to].focus({ preventScroll: true });
  });
}

function watchMap() {
  for (const watch of [watchMouse, watchTouch, watchKeys]) watch(byId("map"));
  new ResizeObserver(drawMap).observe(byId("map"));
  byId("zoom-in").onclick = () => moveCamera({ factor: ZOOM_STEP });
  byId("zoom-out").onclick = () => moveCamera({ factor: 1 / ZOOM_STEP });
  byId("zoom-fit").onclick = () => {
    atlas.camera = { zoom: 1, x: 0, y: 0 };
    drawMap();
  };
}
