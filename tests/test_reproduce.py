import os
import subprocess
import sys
from pathlib import Path


def reproduce(shared, *arguments):
    """The printed text, and the cells of each row of its tables."""
    text = subprocess.check_output(
        [sys.executable, "-m", "reproduce", *arguments],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"COTERIE_SHARED": str(shared), "PYTHONUTF8": "1"},
        encoding="utf-8",
    )
    return text, [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("|")]


def as_published(rows, table):
    return [row[3] for row in rows if row[0] == table and "index" not in row[2]]


def mean(cell):
    return float(cell.split()[0])


def test_without_reference_data_the_rest_still_runs(tmp_path):
    text, rows = reproduce(tmp_path, "--draws", "2")
    assert text.count("set COTERIE_SHARED") == 7
    assert as_published(rows, "4.1") == ["same"] * 4
    assert as_published(rows, "4.2") == ["same"] * 2
    named = {row[0]: row for row in rows}
    assert {"3.3", "3.5", "Table 4.6", "4.7", "4.9", "4.10", "SBM7"} <= set(named)
    assert mean(named["3.6.3"][4]) > 0.99
    assert mean(named["modularity"][2]) > 0.3
    assert {"1", "33", "34"} <= set(named["plain"][1].split())
    assert int(named["degree-corrected"][2]) <= 2
    for shape in ("moons", "rings"):
        assert mean(named[shape][2]) < 0.5 < 0.98 < mean(named[shape][3])


def test_the_dolphins_and_the_stripped_nodes(shared):
    text, rows = reproduce(shared, "clubs", "noise", "--draws", "2")
    assert "Skipped" not in text
    assert as_published(rows, "4.3") == ["same"] * 2
    assert as_published(rows, "4.4").count("same") >= 5
    assert rows[-1][0] == "800"
    assert 0 < float(rows[-1][3]) < 4


def test_the_tables_of_memberships(shared):
    _, rows = reproduce(shared, "memberships", "--draws", "2")
    assert sum(row[0].isdigit() for row in rows) == 34 + 62
    chains = {(row[0], row[1]): row for row in rows}
    assert mean(chains["A.1", "one node at a time, from the table"][2]) < 0.04
    named = {row[0]: set(row[1].split()) for row in rows}
    assert named["section 2.4.4"] <= named["cosine link"]
