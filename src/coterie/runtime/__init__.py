"""What every call runs on: its options, seed, threads and progress, and rows on a cluster."""
