"""What goes beyond one best partition: the sum over partitions, confidence, and nested levels."""
