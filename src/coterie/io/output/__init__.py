"""Results in the format that a file's name asks for, written whole or not at all."""
