"""Against one machine, on real worker processes."""

import io
import os
import pickle
import signal
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from graphs import assert_valid
from scipy.sparse import triu

import coterie as ct
from coterie.distributed import shards
from coterie.distributed.cluster import connected, read_parquet
from coterie.runtime.sharding import ShardedArray

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(2, **settings) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    """So that a small graph has several shards, and its first coarse levels stay on the workers."""
    monkeypatch.setattr(shards, "ENTRIES_A_SHARD", 80_000)
    monkeypatch.setattr(shards, "ENTRIES_ON_THE_DRIVER", 30_000)


@pytest.fixture(scope="module")
def edges():
    """Planted groups, with repeats, a loop and a small component."""
    graph = ct.generators.degree_corrected_block_model([50, 100, 250] * 30, mixing=0.3).graph
    source, target = triu(graph.adjacency).nonzero()
    table = pd.DataFrame({"source": source * 7, "target": target * 7})
    extra = pd.DataFrame({"source": [target[0] * 7, 14, -1], "target": [source[0] * 7, 14, -2]})
    return pd.concat([table, extra], ignore_index=True).sample(frac=1, random_state=0)


def gathered(array):
    if not isinstance(array, ShardedArray):
        return array
    return np.concatenate([part.result() for part in array.parts])


@pytest.mark.parametrize("weight", [None, "count", "summed", "mirrored", "ones"])
@pytest.mark.parametrize("text", [False, True])
def test_a_table_means_what_it_means_on_one_machine(client, monkeypatch, weight, text):
    monkeypatch.setattr(shards, "ENTRIES_A_SHARD", 150)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(60, size=(300, 2)), columns=["source", "target"])
    table.loc[:199, "source"] = 7  # A hub whose row is longer than a shard.
    table["weight"] = random.choice([0, 0.1, 0.2, 3], 300)
    if weight == "ones":
        table = table[table.source < table.target].drop_duplicates(["source", "target"])
        table["weight"] = 1.0
    if weight in ("mirrored", "ones"):
        table = pd.concat([table, table.rename(columns={"source": "target", "target": "source"})])
    if text:
        table[["source", "target"]] = "n" + table[["source", "target"]].astype(str)
    option = weight if weight in (None, "count") else "auto"
    table = table.reset_index(drop=True)
    here, there = ct.Graph(table, weight=option), ct.Graph(dd.from_pandas(table, 5), weight=option)
    assert (there.notes, there.n_edges, there.weighted) == (here.notes, here.n_edges, here.weighted)
    for name in ("nodes", "indptr", "indices", "weights"):
        assert np.array_equal(gathered(getattr(there, name)), getattr(here, name))
    assert there.strengths == pytest.approx(here.strengths)


@pytest.mark.parametrize("method", [ct.detect, ct.maximize_modularity])
def test_the_answer_is_one_machine_s_for_any_partitions(client, edges, method):
    here, there = method(edges), method(dd.from_pandas(edges, 3, sort=False))
    assert_valid(there, here.graph)
    assert there.modularity == pytest.approx(here.modularity, abs=0.002)
    assert there.modularity == pytest.approx(ct.metrics.modularity(edges, there))
    if method is ct.detect:
        assert ct.metrics.nmi(here, there) > 0.99
        assert there.evidence == pytest.approx(ct.metrics.evidence(edges, there))
        assert there.hierarchy.cut(10).n_communities == 10
    assert np.array_equal(method(dd.from_pandas(edges[::-1], 7, sort=False)).labels, there.labels)


def test_weights_with_busy_nodes(client, edges):
    table = edges.assign(weight=(1.0 + edges.source % 11) * (1 + edges.target % 11))
    assert ct.metrics.nmi(ct.detect(table), ct.detect(dd.from_pandas(table, 3))) > 0.99


def test_a_killed_worker_changes_nothing(client, edges):
    frame, killed = dd.from_pandas(edges, 4), []
    expected = ct.detect(frame).labels

    def kill(stage, fraction):
        if fraction > 0.1 and not killed:
            killed.append(max(client.run(os.getpid).values()))
            os.kill(killed[0], signal.SIGKILL)

    assert np.array_equal(ct.detect(frame, progress=kill).labels, expected)
    assert killed
    client.wait_for_workers(2, timeout=60)


def test_a_bad_row_is_named(client):
    table = pd.DataFrame({"source": range(90), "target": range(1, 91), "weight": 1.0})
    table.loc[70, "weight"] = np.inf
    with pytest.raises(ct.CoterieError, match="partition 2, row 70: the weight is infinite"):
        ct.detect(dd.from_pandas(table, 3))
    table.loc[70, "weight"] = -2
    with pytest.raises(ct.CoterieError, match="a cluster does not take a signed graph"):
        ct.detect(dd.from_pandas(table, 3))


def test_next_to_nothing_and_what_cannot_run(client):
    table = pd.DataFrame({"source": [1, 3], "target": [2, 3]})
    frame = dd.from_pandas(table, 2)
    assert ct.detect(frame).communities() == [{1, 2}, {3}]
    assert ct.detect(frame[frame.source > 5]).n_communities == 0
    for call in (ct.spectral, lambda frame: ct.detect(frame, k=2)):
        with pytest.raises(ct.CoterieError, match=r"frame\.compute"):
            call(frame)


def coterie(*arguments):
    command = [sys.executable, "-m", "coterie", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_command_line_with_a_scheduler_and_with_its_own_workers(client, edges, tmp_path):
    dd.from_pandas(edges, 3).to_parquet(tmp_path / "edges")
    clusters = ("--scheduler", client.scheduler.address), ("--workers", 1)
    first, second = (coterie("detect", tmp_path / "edges", *cluster) for cluster in clusters)
    assert "Strong evidence" in first.stderr
    assert first.stdout == second.stdout
    assert ct.metrics.nmi(pd.read_csv(io.StringIO(first.stdout)), ct.detect(edges)) > 0.99


def test_a_failure_is_one_line_and_leaves_no_output(tmp_path):
    table = pd.DataFrame({"source": range(90), "target": range(1, 91), "weight": 1.0})
    table.loc[70, "weight"] = np.nan
    dd.from_pandas(table, 3).to_parquet(tmp_path / "edges")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nowhere = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        cases = {"cannot reach": ("--scheduler", nowhere), "partition 2, row 10": ("--workers", 1)}
        for cause, cluster in cases.items():
            run = coterie("detect", tmp_path / "edges", *cluster, "-q", "-o", tmp_path / "out.csv")
            assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
            assert cause in run.stderr
    assert not (tmp_path / "out.csv").exists()


def test_a_local_cluster_listens_on_loopback_alone():
    import psutil

    with connected(None, 1):
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [link for process in family for link in process.net_connections()]
    assert {link.laddr.ip for link in sockets if link.status == "LISTEN"} == {"127.0.0.1"}


def test_a_folder_has_the_parts_and_types_that_it_has_on_one_machine(client, tmp_path):
    narrow = pd.DataFrame({"source": [1, 2], "target": [2, 3], "weight": [1, 2]}, dtype="int32")
    wide = pd.DataFrame({"source": [2**40], "target": [1], "weight": [0.5]})
    for folder in "_temporary", "year=2020":
        (tmp_path / folder).mkdir()
    narrow.to_parquet(tmp_path / "a.parquet")
    wide.to_parquet(tmp_path / "year=2020" / "000000_0")
    narrow.to_parquet(tmp_path / "_temporary" / "a.parquet")
    here, there = ct.read(tmp_path), ct.Graph(read_parquet(str(tmp_path)))
    assert there.nodes.tolist() == here.nodes.tolist() == [1, 2, 3, 2**40]
    assert there.strengths.tolist() == here.strengths.tolist()
    narrow.astype(str).to_parquet(tmp_path / "b.parquet")
    with pytest.raises(ct.CoterieError, match="different types"):
        read_parquet(str(tmp_path))


def test_folder_keys_and_an_index_are_columns(client, tmp_path):
    frame = pd.DataFrame({"source": [1, 2, 3], "target": [2, 3, 4], "weight": [5, 5, 7]})
    frame.to_parquet(tmp_path / "hive", partition_cols=["weight"])
    frame.set_index(["source", "target"]).to_parquet(tmp_path / "indexed.parquet")
    for path in tmp_path.iterdir():
        assert ct.Graph(read_parquet(str(path))).strengths.tolist() == [5, 10, 12, 7]


def test_two_sides_are_not_merged_on_a_cluster(client):
    table = dd.from_pandas(pd.DataFrame({"user": [1, 2, 2], "item": [2, 1, 3]}), 1)
    with pytest.raises(ct.CoterieError, match="two-mode"):
        ct.Graph(table)
    assert ct.Graph(table, two_mode=False).n_nodes == 3
    with pytest.raises(ct.CoterieError, match="signed"):
        ct.Graph(table.assign(sign=-1), two_mode=False)


def test_what_is_not_parquet(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\n1,2\n")
    for path, cause in (tmp_path, "holds no Parquet"), (tmp_path / "edges.csv", "not a Parquet"):
        with pytest.raises(ct.CoterieError, match=cause):
            read_parquet(str(path))


def test_what_needs_the_edges_of_a_cluster_s_result_says_so(client, tmp_path):
    table = pd.DataFrame({"source": [1, 2, 3], "target": [2, 3, 1]})
    with distributed.Client(client.scheduler.address):
        result = ct.detect(dd.from_pandas(table, 2))
    calls = [
        *(ct.plot.network, ct.plot.communities, ct.plot.matrix, pickle.dumps),
        lambda result: ct.report(result.graph, result, tmp_path / "out.html"),
        lambda result: ct.save(result, tmp_path / "out.gexf"),
        lambda result: result.hierarchy.cut(1),
    ]
    for call in calls:
        with pytest.raises(ct.CoterieError, match="Dask cluster"):
            call(result)
    assert not list(tmp_path.iterdir())
    assert ct.update(result, table).n_communities == 1


def test_local_workers_leave_ctrl_c_to_the_program():
    with connected(None, 1):
        masks = distributed.default_client().run(signal.pthread_sigmask, signal.SIG_BLOCK, [])
        assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
    assert [signal.SIGINT in mask for mask in masks.values()] == [True]


def test_a_cluster_s_result_is_saved_and_loaded(client, tmp_path):
    table = pd.DataFrame(ct.generators.ring_of_cliques(6, 5).graph.to_edges()[1:3]).T
    result = ct.detect(dd.from_pandas(table.set_axis(["source", "target"], axis=1), 2))
    for form in "csv", "tsv", "json", "parquet", "xlsx":
        ct.save(result, path := tmp_path / f"a.{form}", confidence=True)
        saved = ct.load(path)
        assert saved.to_dict() == result.to_dict() and np.isnan(saved.confidence).all()


@pytest.mark.parametrize(
    ("name", "usual", "last", "weight"),
    [("rating", 2, -1, "auto"), ("type", "friend", "enemy", "auto"), ("weight", 2, -1, "count")],
)
def test_an_enemy_in_the_last_partition_is_seen(client, name, usual, last, weight):
    table = pd.DataFrame({"source": range(90), "target": range(1, 91), name: usual})
    assert not ct.Graph(dd.from_pandas(table, 3), weight=weight).weighted
    table.loc[89, name] = last
    with pytest.raises(ct.CoterieError, match=r"a signed graph: .* detect on one machine"):
        ct.Graph(dd.from_pandas(table, 3), weight=weight)
