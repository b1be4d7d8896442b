import subprocess
import sys
from pathlib import Path

import pytest


def test_a_suite_runs_every_method():
    pytest.importorskip("networkit", reason="needs the benchmark extra")
    options = ["planted", "--graphs", "SBM4", "--seeds", "1", "--no-memory"]
    table = subprocess.check_output(
        [sys.executable, "-m", "benchmarks", *options], cwd=Path(__file__).parents[1], text=True
    )
    rows = [line.split("|") for line in table.splitlines() if line.startswith("| SBM4")]
    nmi = {row[2].strip(): float(row[5]) for row in rows}
    assert set(nmi) == {"detect", "modularity", "leiden", "infomap", "plm"}
    assert min(nmi.values()) > 0.5
