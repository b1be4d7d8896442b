"""Data frames that are matrices, with the nodes' names as their labels."""

from typing import Any

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.objects.graphs import is_instance, matrix_entries, unique_names
from coterie.io.request import Request
from coterie.io.tables.columns import SAMPLE_ROWS
from coterie.io.tables.crosstab import FEW_COLUMNS, is_crosstab, with_axes
from coterie.io.tables.headings import names_the_ends


def is_matrix(frame: Any) -> bool:
    """Whether the labels of a pandas frame show that it is a matrix, whatever its values."""
    return _is_square(frame) or _is_pivot(frame)


def _is_pivot(frame: Any) -> bool:
    """pandas titles the columns of a crosstab or a pivot table."""
    if frame.columns.name is None or frame.index.nlevels > 1 or not _has_labels(frame):
        return False
    is_numeric = all(kind.kind in "biuf" for kind in frame.dtypes)
    return is_numeric and (frame.shape[1] > FEW_COLUMNS or not names_the_ends(frame.columns))


def _has_labels(frame: Any) -> bool:
    """Whether the index of a pandas frame is more than row numbers."""
    return frame.index.name is not None or frame.index.dtype.kind not in "iu"


def as_crosstab(frame: Any, names: list[Any], heads: list[list[str]], request: Request) -> Any:
    """A pandas frame with the rows' names as its index, if this is a crosstab."""
    is_pandas, width = is_instance(frame, "pandas", "DataFrame"), frame.shape[1]
    heading = list(map(str, names[:width]))
    if (
        width < 2
        or (width < 5 and names_the_ends(heading))
        or (is_pandas and frame.index.nlevels > 1)
    ):
        return None
    rows = list(zip(*heads[:width], strict=True))
    if not (is_pandas and _has_labels(frame)) and is_crosstab(heading, rows, request.two_mode):
        table = frame if is_pandas else frame.to_pandas()
        return table.iloc[:, 1:].set_axis(table.iloc[:, 0])
    if not is_pandas:
        return None
    rows = [(str(name), *row) for name, row in zip(frame.index[:SAMPLE_ROWS], rows, strict=True)]
    corner = str(frame.index.name or "")
    return frame if is_crosstab([corner, *heading], rows, request.two_mode) else None


def to_edges(frame: Any, request: Request) -> Edges:
    """The edges of a matrix whose index and columns name the nodes."""
    rows, titles = unique_names(frame.index.tolist()), (frame.index.name, frame.columns.name)
    if titles[1] is None and list(map(str, rows)) == list(map(str, frame.columns)):
        return matrix_entries(frame.to_numpy(), request)._replace(nodes=rows)
    try:  # A pivot table has NaN where there is no edge.
        edges = matrix_entries(frame.astype(float).fillna(0).to_numpy(), request)
    except (TypeError, ValueError) as error:
        raise CoterieError(f"the cells of a crosstab must be finite numbers ({error})") from None
    return with_axes(edges, rows, unique_names(frame.columns.tolist()), *titles)


def _is_square(frame: Any) -> bool:
    """Whether rows and columns have the same labels. A few edges with default labels do too."""
    if len(frame) < 2 or frame.shape[0] != frame.shape[1]:
        return False
    if list(map(str, frame.index)) != list(map(str, frame.columns)):
        return False
    if len(frame) > 3 or frame.columns.tolist() != list(range(len(frame))):
        return True
    if (frame.to_numpy() == frame.to_numpy().T).all():
        raise CoterieError(
            "this frame could be a matrix or edges: pass frame.to_numpy() for a matrix, "
            "or source=0, target=1 for edges"
        )
    return False
