"""What NetworkX asks of every installed back end as it is imported, so this imports nothing."""

_FUNCTIONS = (
    "leiden_communities",
    "leiden_partitions",
    "louvain_communities",
    "louvain_partitions",
)
_LIMITS = "Graphs with weights of at least 0. Every community is connected."


def backend_info() -> dict[str, object]:
    return {
        "backend_name": "coterie",
        "project": "coterie",
        "package": "coterie",
        "short_summary": "Compiled, multi-threaded community detection.",
        "functions": {name: {"additional_docs": _LIMITS} for name in _FUNCTIONS},
    }
