// Places the discs of one view when it is opened: a large network has too many views to store.
// Linked discs attract, all repel, and none overlap. There is no randomness.

const ROUNDS = 160;

function arrange(radii, links, aspect) {
  const n = radii.length;
  const spacing = Math.sqrt(radii.reduce((sum, r) => sum + r * r, 0) / n);
  const x = Float64Array.from(radii, (_, at) => 3 * spacing * Math.sqrt(at) * Math.cos(2.4 * at));
  const y = Float64Array.from(radii, (_, at) => 3 * spacing * Math.sqrt(at) * Math.sin(2.4 * at));
  const strength = new Float64Array(n);
  for (const { a, b, weight } of links) { strength[a] += weight; strength[b] += weight; }
  const shift = (a, b, dx, dy, share) => {
    x[a] += dx * share; y[a] += dy * share; x[b] -= dx * share; y[b] -= dy * share;
  };
  for (let round = 0; round < ROUNDS + 30; round++) {
    const heat = Math.max(0, 1 - round / ROUNDS);
    for (const { a, b, weight } of heat ? links : []) {
      const dx = x[b] - x[a], dy = y[b] - y[a], apart = Math.sqrt(dx * dx + dy * dy) || 1;
      const slack = 1 - (radii[a] + radii[b] + spacing) / apart;
      shift(a, b, dx, dy, (0.2 * heat * slack * weight) / (Math.min(strength[a], strength[b]) || 1));
    }
    for (let a = 0; a < n; a++) {
      x[a] *= 1 - (0.05 * heat) / aspect;
      y[a] *= 1 - 0.05 * heat * aspect;
      for (let b = 0; b < a; b++) {
        const dx = x[b] - x[a] || 1e-6, dy = y[b] - y[a], squared = dx * dx + dy * dy;
        const room = radii[a] + radii[b] + 0.7 * spacing;
        const charge = strength[a] && strength[b] ? heat : heat / 2.5; // Or unlinked discs fly off.
        const overlap = squared < room * room ? (room / Math.sqrt(squared) - 1) / 2 : 0;
        shift(a, b, dx, dy, -overlap - (charge * spacing * spacing) / (squared + room * room));
      }
    }
  }
  return { x: Array.from(x), y: Array.from(y) };
}
