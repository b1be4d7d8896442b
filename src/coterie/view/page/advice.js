// A node's recommendations, which Python scored and worded. They unpack a shelf of nodes at a time.

async function recommendations(node) {
  const shelf = Math.floor(node / net.shelf);
  const [counts, candidates, wordings, ones, others] = await Promise.all(
    ["counts", "candidates", "wordings", "ones", "others"].map((name) => block(`${name}-${shelf}`)),
  );
  const position = node % net.shelf;
  const first = counts.subarray(0, position).reduce((sum, count) => sum + count, 0);
  return range(first, counts[position]).map((row) => ({
    candidate: node + candidates[row],
    wording: net.wordings[wordings[row]],
    via: [node + ones[row], node + others[row]],
  }));
}

// The wording with links in its slots. Its "3 more" opens into the other shared neighbours.
function reasonFor(node, { candidate, wording, via }) {
  const unfold = ({ target }) => {
    const theirs = new Set(neighboursOf(candidate));
    const links = neighboursOf(node).filter((other) => theirs.has(other) && !via.includes(other)).map(nodeLink);
    target.replaceWith(element("span", { className: "names" }, ...links));
    links[0]?.focus();
  };
  return wording.split(/(\{[01]\}|[\d,]*\d more)/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    return piece.endsWith("more") ? element("button", { onclick: unfold }, piece) : nodeLink(via[piece[1]]);
  });
}
