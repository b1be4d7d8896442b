"""The errors that a user can mend."""


class CoterieError(ValueError):
    """Bad input or an impossible request. The message names the cause and, if any, the fix."""
