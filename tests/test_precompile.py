"""`coterie compile` leaves nothing for later runs to compile."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import save_npz
from sklearn.neighbors import kneighbors_graph

from coterie.cli import run

# The cache may be warm from other tests, so this asks which types each kernel has been loaded for.
PROGRAM = """
import sys
from numba.core.dispatcher import Dispatcher
from coterie.cli import run

def loaded():
    modules = [module for name, module in sys.modules.items() if name.startswith("coterie.")]
    kernels = [v for module in modules for v in vars(module).values() if isinstance(v, Dispatcher)]
    return {(kernel.__name__, str(types)) for kernel in kernels for types in kernel.signatures}

assert run(["compile", "--quiet"]) == 0
ahead = loaded()
assert ahead
for command in sys.argv[1:]:
    assert run([*command.split(), "--quiet"]) == 0, command
    assert not loaded() - ahead, (command, loaded() - ahead)
"""
METHODS = ["modularity", "p-clique --p 0.3", "local-clique", "bisect", "spectral"]
COMMANDS = [
    *(
        f"detect {data} --method {method}"
        for data in ("small.csv", "sbm.csv")
        for method in METHODS
    ),
    "detect --example karate --method block-model --draws 20",
    "detect --example karate --method mixed-membership -k 2 --draws 20",
    "detect --example southern-women",
    "detect small.csv -o found.json --report report.html",
    "update found.json small.csv",
    "detect small.csv -k 3",
    "detect sbm.csv --max-size 30",
    "detect large.csv -o found.csv",
    "score large.csv found.csv",
    "recommend small.csv",
    "scan sbm.csv --steps 4",
    "points points.csv",
    "points points.csv -k 4",
    "correlations series.csv",
    "detect neighbours.npz",
    "detect arcs.csv --directed --confidence --levels",
    "detect arcs.csv --layer kind",
]


def test_later_runs_compile_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.to_pandas_edgelist(nx.les_miserables_graph()).to_csv("small.csv", index=False)
    nx.write_edgelist(nx.barabasi_albert_graph(40_000, 4, seed=0), "large.csv", data=False)
    np.savetxt("points.csv", np.random.default_rng(1).random((300, 3)), delimiter=",")
    random = np.random.default_rng(2)
    series = random.normal(size=(200, 4)).repeat(10, axis=1) + random.normal(size=(200, 40))
    pd.DataFrame(series).add_prefix("s").to_csv("series.csv", index=False)
    save_npz("neighbours.npz", kneighbors_graph(random.random((500, 5)), 12))
    pd.read_csv("small.csv").eval("kind = weight % 2").to_csv("arcs.csv", index=False)
    assert run(["generate", "SBM2", "-o", "sbm.csv"]) == 0
    subprocess.run(
        [sys.executable, "-c", PROGRAM, *COMMANDS], stdout=subprocess.DEVNULL, check=True
    )


def test_a_folder_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    done = subprocess.run(
        [sys.executable, "-m", "coterie", "compile", "--quiet"],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.startswith("coterie: cannot store compiled code in ")
    assert done.stderr.count("\n") == 1
