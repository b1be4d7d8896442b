// Pieces of the page. Every text goes in as a text node, so no name can become markup.

const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const figure = (value) => value.toLocaleString("en", Math.abs(value) < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0, useGrouping: Math.abs(value) >= 10000 });
const fixed = (digits) => (value) => value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const quiet = (text) => element("div", { className: "quiet" }, text);
const entry = (main, remark, kind = "") => element("div", { className: `entry ${kind}` }, element("div", {}, main), quiet(remark));
const nodeLink = (net, node) => element("button", { onclick: () => showNode(net, node) }, net.names[node]);
const nodeLinks = (net, nodes) => element("span", {}, ...nodes.flatMap((node) => [", ", nodeLink(net, node)]).slice(1));

function itemLink(net, item, text = titleOf(net, item)) {
  const dot = element("span", { className: "dot" });
  dot.style.background = net.colour[item];
  return element("button", { onclick: () => showItem(net, item) }, dot, text);
}

function section(heading, id, entries) {
  return entries.length ? element("section", { id }, element("h3", {}, heading), ...entries) : "";
}

// What is typical of a community, and the same figure for the whole network.
function typical(attribute, community) {
  if (attribute.medians) {
    const median = attribute.medians[community];
    return median === null ? null : { text: `median ${figure(median)}`, overall: figure(attribute.overall) };
  }
  const mode = attribute.modes[community];
  if (mode < 0) return null;
  return { text: `${attribute.values[mode]} (${percent(attribute.shares[community])})`, overall: percent(attribute.overall[mode]) };
}
