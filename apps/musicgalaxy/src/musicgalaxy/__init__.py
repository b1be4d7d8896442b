"""Your YouTube music by artist and song, with a weekly chart and scenes to explore."""
