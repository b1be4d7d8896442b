"""Node names as text that neither a spreadsheet nor a terminal will act on."""

import re

# A signed number is no formula. A name that only looks shielded is shielded too, so that
# `unshielded` restores every name exactly.
_FORMULA = re.compile(r"(?![+-][0-9]+(\.[0-9]+)?\Z)([\s']*[=+@-]|'*[\t\r])")
# What some reader would take for a separator, a comment or padding.
_NEEDS_QUOTES = re.compile(r'[,;"|\t\r\n]|\A[\s#%\ufeff]|\s\Z|\A\Z')
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def cell(name: str) -> str:
    """A CSV field for this name, with an apostrophe in front if it could pass for a formula."""
    if name.isalnum():
        return name
    if _FORMULA.match(name):
        name = "'" + name
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def unshielded(field: str) -> str:
    """Take off the apostrophe that ``cell`` put on."""
    return field[1:] if field.startswith("'") and _FORMULA.match(field[1:]) else field


def printable(text: str) -> str:
    """Spell out the characters that would move, recolour or reorder a terminal's text."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
