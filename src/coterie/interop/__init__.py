"""Coterie inside other libraries. `import networkx` loads this file: keep it empty."""
