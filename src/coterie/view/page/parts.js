// Pieces of the page. Every text goes in as a text node, so no name can become markup.

const MOST_ADDED = 500;

const byId = (id) => document.getElementById(id);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const percent = (share) => `${Math.round(100 * share)}%`;
const fixed = (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }).format;
const whole = fixed(0);
const figure = (value) => (Math.abs(value) >= 1000 && Math.abs(value) < 1e15 ? whole(value) : String(Number(value.toPrecision(4))));
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const quiet = (...content) => element("div", { className: "quiet" }, ...content);
const entry = (main, remark, kind = "") => element("div", { className: `entry ${kind}` }, element("div", {}, main), quiet(...[remark].flat()));
const link = (to, ...content) => element("a", { href: addressOf(to) }, ...content);
const nodeLink = (node) => link(nodePlace(node), element("bdi", {}, net.names[node]));
const nodeLinks = (nodes) => (nodes.length ? element("div", { className: "names" }, ...nodes.map(nodeLink)) : "");
const choice = (to, text, chosen) => Object.assign(link(to, text), { ariaCurrent: chosen ? "true" : null });

function itemLink(item) {
  const dot = element("span", { className: "dot" });
  dot.style.background = net.colour[item];
  return link(itemPlace(item), dot, titleOf(item));
}

function section(heading, id, entries) {
  return entries.length ? element("section", { id }, element("h3", {}, heading), ...entries) : "";
}

// The first few rows, then an "and N more" that opens. `wrap` fits that button into its list.
function growing(rows, first, draw, wrap = (button) => button) {
  const drawn = rows.slice(0, first).map(draw);
  if (rows.length <= first) return drawn;
  const onclick = () => {
    const added = growing(rows.slice(first), MOST_ADDED, draw, wrap);
    more.replaceWith(...added);
    (added[0].querySelector("a") ?? added[0]).focus({ preventScroll: true });
  };
  const more = wrap(element("button", { className: "more", onclick }, `and ${whole(rows.length - first)} more`));
  return [...drawn, more];
}

// What `strength` adds up. Several ties of one pair each count.
const strengthName = () => (net.weighted ? "weight" : net.signed ? "net links" : "links");

function strengthText(node, inside) {
  const value = strength(node, inside);
  const amount = net.weighted ? `weight ${figure(value)}` : counted(value, strengthName().slice(0, -1));
  return `${amount} ${inside ? "inside" : "outside"}`;
}

const gradeOf = (evidence) => (evidence <= 0 ? "none" : evidence < net.strongFrom ? "weak" : "strong");
