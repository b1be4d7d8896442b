"""Adding the models' answers to a table of titles."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from musicgalaxy.importers import values
from musicgalaxy.importers.delimited import read_table
from musicgalaxy.importers.files import decoded, opened
from musicgalaxy.output import as_text, write_csv

Answers = Callable[[list[str], list[str]], Iterable[Sequence[str]]]


def annotate(source: Path, output: Path | None, added: list[str], answers: Answers) -> None:
    """Write a table again, with columns added.

    Parameters
    ----------
    source
        A table with the column ``title``, and perhaps ``channel_title``.
    output
        Where to write; by default standard output.
    added
        The new columns' names. They replace columns of the same name.
    answers
        Gives the new cells of each row, from all titles and channel names.
    """
    with opened(source) as file:
        table = read_table(decoded(file), lambda columns: "title" in columns)
        if table is None:
            raise ValueError("it needs the column title, and may have channel_title")
        rows = [cells for _, cells in table.rows]
        title, channel = table.columns["title"], table.columns.get("channel_name")
        titles = [values.text(row[title]) for row in rows]
        channels = ["" if channel is None else values.text(row[channel]) for row in rows]
    kept = [place for place, name in enumerate(table.header) if name not in added]
    # An id may start with a hyphen, and must stay as it is to be of use.
    video = table.columns.get("video")

    def cells(row: Sequence[str], new: Sequence[str]) -> list[str]:
        old = [row[i] if i == video and values.is_id(row[i]) else as_text(row[i]) for i in kept]
        return [*old, *map(as_text, new)]

    write_csv(map(cells, [table.header, *rows], [added, *answers(titles, channels)]), output)
