"""The karate club and the dolphins by Algorithm 3.2: Ouyang (2015), Tables 4.1 to 4.4."""

import networkx as nx

import coterie as ct
from reproduce.study import Study, Table, p_clique_forms

# Each table's p and groups. Table 4.4 lists only the groups of more than two, and has dolphin 8
# in its third group as well as in its second.
PUBLISHED = {
    "4.1": (
        0.15,
        "25 26",
        "9 10 15 16 19 21 23 24 27 28 29 30 31 32 33 34",
        "6 7 17",
        "1 2 3 4 5 8 11 12 13 14 18 20 22",
    ),
    "4.2": (
        0.1,
        "9 10 15 16 19 21 23 24 25 26 27 28 29 30 31 32 33 34",
        "1 2 3 4 5 6 7 8 11 12 13 14 17 18 20 22",
    ),
    "4.3": (
        0.03,
        "1 3 4 5 9 11 12 13 15 16 17 19 21 22 24 25 29 30 34 35 36 37 38 39 41 43 44 45 46 47 48 "
        "50 51 52 53 54 56 59 60 62",
        "2 6 7 8 10 14 18 20 23 26 27 28 31 32 33 40 42 49 55 57 58 61",
    ),
    "4.4": (
        0.2,
        "2 26 27 28",
        "8 20 29 31",
        "6 7 10 14 18 33 42 55 57 58",
        "16 19 22 24 25 30 46 52 56 60",
        "3 43 45 48",
        "1 15 17 21 34 35 37 38 39 41 44 51 53",
    ),
}


def karate_club(study: Study) -> Table:
    club = nx.convert_node_labels_to_integers(nx.karate_club_graph(), first_label=1)
    return _compare("Tables 4.1 and 4.2: karate club", ct.Graph(club, weight=None), ["4.1", "4.2"])


def dolphins(study: Study) -> Table:
    graph = ct.read(study.file("graphs/dolphins.edges.csv.gz"))
    return _compare("Tables 4.3 and 4.4: dolphins", graph, ["4.3", "4.4"])


def _compare(title: str, graph: ct.Graph, numbers: list[str]) -> Table:
    rows: list[list[object]] = []
    for number in numbers:
        p, *groups = PUBLISHED[number]
        results = [method(graph) for method in p_clique_forms(p)]
        for group in groups:
            members = set(map(int, group.split()))
            rows.append([number, p, group, *(_difference(members, found) for found in results)])
        indices = (f"{ct.metrics.p_clique_index(graph, found, p):.4f}" for found in results)
        rows.append([number, p, "*p-clique index*", *indices])
    return Table(title, ["table", "p", "published", "as published here", "default"], rows)


def _difference(members: set[int], found: ct.Partition) -> str:
    """How the closest community differs from a published one."""
    closest = max(found.communities(), key=lambda group: len(group & members))
    changes = {"with": closest - members, "without": members - closest}
    parts = [f"{word} {' '.join(map(str, sorted(ids)))}" for word, ids in changes.items() if ids]
    return "; ".join(parts) or "same"


TABLES = [karate_club, dolphins]
