// Finding nodes and communities by what a reader types.

const FIRST_MATCHES = 8;
const MORE_MATCHES = 100;
const FIRST_COMMUNITIES = 3;
// Letters that Unicode does not split into a plain letter and an accent.
const PLAIN_LETTERS = { ł: "l", ø: "o", ı: "i", đ: "d", ð: "d", ħ: "h", ŧ: "t", ŋ: "n", ə: "e", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };
const finder = { found: [], shown: 0, active: -1 };

// Without case, accents, apostrophes or punctuation.
function folded(text) {
  if (/^\d*$/.test(text)) return text;
  return text
    .replace(/['`´‘’ʻʼ′]/g, "").normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")
    .replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/[\s\p{P}]+/gu, " ").trim();
}

// Whole names fit best, then their words in any order, then beginnings, then any parts.
function fitter(query) {
  const wanted = folded(query);
  const words = wanted.split(" ");
  const sorted = words.length > 1 && [...words].sort().join();
  return (text) => {
    if (!wanted || !words.every((word) => text.includes(word))) return 0;
    if (text === wanted) return 5;
    if (sorted && text.split(" ").sort().join() === sorted) return 4;
    return text.startsWith(wanted) ? 3 : words.every((word) => ` ${text}`.includes(` ${word}`)) ? 2 : 1;
  };
}

function matchesFor(query) {
  finder.texts ??= { names: net.names.map(folded), ids: net.ids.map(folded), titles: net.titles.map(folded) };
  const { names, ids, titles } = finder.texts;
  const fit = fitter(query);
  const number = folded(query).match(/^(?:(?:community|group|piece|no) ?)?(\d+)$/)?.[1];
  const nodes = [];
  names.forEach((name, node) => {
    const score = net.names[node] === query ? 6 : Math.max(fit(name), ids.length && fit(ids[node]));
    if (score) nodes.push({ node, score, size: degree(node) });
  });
  const items = titles.map((title, item) => ({ item, score: net.labels[item] === number ? 5 : fit(title), size: net.size[item] })).filter(({ score }) => score);
  for (const found of [nodes, items]) found.sort((a, b) => b.score - a.score || b.size - a.size);
  // The best communities stand next to the best node, where no crowd of nodes can bury them.
  const first = [...nodes.slice(0, 1), ...items.slice(0, FIRST_COMMUNITIES)].sort((a, b) => b.score - a.score);
  return first.concat(nodes.slice(1), items.slice(FIRST_COMMUNITIES));
}

function search() {
  const query = byId("search").value.trim();
  Object.assign(finder, { found: query ? matchesFor(query) : [], shown: FIRST_MATCHES, active: -1 });
  drawMatches();
  if (query && !finder.found.length) byId("matches").append(Object.assign(quiet("Nothing has that name or number."), { role: "status" }));
}

function drawMatches() {
  const { found, shown } = finder;
  const options = found.slice(0, shown).map(({ node, item }) => (node === undefined
    ? entry(titleOf(item), `${capital(nounFor(net.kind[item])[0])} ${net.labels[item]}, ${counted(net.size[item], "node")}`)
    : entry(net.names[node], titleOf(net.community[node]))));
  if (found.length > shown) options.push(quiet(`and ${whole(found.length - shown)} more`));
  options.forEach((option, at) => Object.assign(option, { id: `match-${at}`, role: "option", onclick: () => chooseMatch(at) }));
  byId("matches").replaceChildren(...options);
  byId("search").ariaExpanded = options.length > 0;
  markMatch(finder.active);
}

function markMatch(active) {
  finder.active = active;
  const options = [...byId("matches").children];
  options.forEach((option, at) => { option.ariaSelected = at === active; });
  byId("search").setAttribute("aria-activedescendant", options[active]?.id ?? "");
  options[active]?.scrollIntoView({ block: "nearest" });
}

function closeMatches() {
  Object.assign(finder, { found: [], active: -1 });
  drawMatches();
}

function chooseMatch(at) {
  if (at === finder.shown) {
    Object.assign(finder, { shown: at + MORE_MATCHES, active: at });
    return drawMatches();
  }
  const { node, item } = finder.found[at];
  closeMatches();
  go(addressOf(node === undefined ? itemPlace(item) : nodePlace(node)));
}

function searchKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || event.key === "Enter" || event.key === "Escape")) return;
  event.preventDefault();
  if (event.key === "Escape") return closeMatches();
  if (!finder.found.length) search();
  const count = Math.min(finder.found.length, finder.shown + 1);
  if (!count) return;
  if (step) markMatch(finder.active < 0 && step < 0 ? count - 1 : (finder.active + step + count) % count);
  else chooseMatch(Math.max(0, finder.active));
}

function watchSearch() {
  Object.assign(byId("search"), { oninput: search, onfocus: search, onblur: closeMatches, onkeydown: searchKey });
  byId("matches").onmousedown = (event) => event.preventDefault(); // The box keeps the focus.
}
