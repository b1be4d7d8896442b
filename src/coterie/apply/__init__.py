"""What to do with a result: keep it current, follow it in time, recommend from it."""
