"""The SQLite catalogue: its schema, its writers and its queries."""
