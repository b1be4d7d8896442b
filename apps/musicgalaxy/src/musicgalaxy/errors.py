"""The error that the command line shows without a traceback."""


class MusicGalaxyError(Exception):
    """Something that the user can put right. The message says what."""
