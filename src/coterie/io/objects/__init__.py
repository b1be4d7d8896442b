"""What is already in memory: data frames, matrices and other libraries' graphs."""
