"""What the methods return, and how it is summarised, shown and saved."""
