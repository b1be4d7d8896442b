// A node's recommendations, which Python scored and worded. They unpack a shelf of nodes at a time.

async function recommendations(net, node) {
  const shelf = Math.floor(node / net.shelf);
  const [counts, candidates, wordings, ones, others] = await Promise.all(
    ["counts", "candidates", "wordings", "ones", "others"].map((name) => block(`${name}-${shelf}`)),
  );
  const place = node % net.shelf;
  const first = counts.subarray(0, place).reduce((sum, count) => sum + count, 0);
  return range(first, counts[place]).map((row) => ({
    candidate: node + candidates[row],
    reason: net.wordings[wordings[row]].replace(/\{([01])\}/g, (_, slot) => net.names[node + [ones, others][slot][row]]),
  }));
}
