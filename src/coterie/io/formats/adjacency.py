"""Lists with a node and its neighbours on each line. In SIF, the type of tie stands between."""

from functools import partial

from coterie.errors import CoterieError
from coterie.io.edges import Edges, Hint
from coterie.io.files import Opened
from coterie.io.names import number_objects, typed_names
from coterie.io.objects.attributes import with_edge_attributes
from coterie.io.request import Request
from coterie.io.tables.dialect import BLANKS, find_delimiter, given_delimiter, shown
from coterie.io.tables.node_rows import text_rows


def read(source: Opened, request: Request, *, has_types: bool = False) -> Edges:
    text = source.whole_text()
    # With a tab anywhere, spaces belong to the names.
    usual = "\t" if "\t" in text else BLANKS if has_types else find_delimiter(text)
    firsts: list[str] = []
    sources: list[str] = []
    targets: list[str] = []
    types: list[str] = []
    for line, cells, is_marked in text_rows(text, given_delimiter(request.delimiter) or usual):
        if is_marked and not has_types:
            continue
        first, *others = filter(None, cells)
        if has_types and len(others) == 1:
            raise CoterieError(
                f"line {line}: {shown(' '.join(cells))} is not a node, a type and a node"
            )
        if others and others[0].startswith("{") and others[-1].endswith("}"):
            raise CoterieError(
                f"line {line}: {shown(' '.join(cells))} has attributes, as NetworkX's multiline "
                "lists do, which are not read. Save the graph with write_edgelist"
            )
        firsts.append(first)
        types += others[:has_types] * (len(others) - 1)
        targets += others[has_types:]
        sources += [first] * (len(targets) - len(sources))
    names = typed_names(sources + targets + firsts).tolist()
    nodes, source_ends, rest = number_objects(names[: len(sources)], names[len(sources) :])
    edges = Edges(
        nodes, source_ends, rest[: len(targets)], hint=Hint.TWO_KINDS if request.two_mode else None
    )
    return with_edge_attributes(edges, request, ["interaction"] * has_types, lambda _: types)


read_sif = partial(read, has_types=True)
