"""The cache of compiled kernels, and the number of threads."""

import builtins
import io
import os
import subprocess
import sys
import threading
import time

import pytest

from coterie.runtime.threads import ThreadPool

# Runs one kernel on the given types, and prints how many it had to compile.
PROGRAM = """
import sys
import numpy as np
from coterie.kernels.operator import multiply_rows

for dtype in sys.argv[1:]:
    rows = np.arange(3), np.array([1, 0], np.int32), np.array([3, 3], dtype)
    product = np.empty(2)
    multiply_rows(*rows, np.array([1.0, 2.0]), product, 0, 2)
    assert product.tolist() == [6, 3]
print(len(multiply_rows.stats.cache_misses))
"""
# Root may write anywhere, so permissions would not do.
READ_ONLY = """
import os, sys
def refuse(event, arguments):
    writes = event == "os.mkdir" or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes and str(arguments[0]).startswith(os.environ["NUMBA_CACHE_DIR"]):
        raise OSError(30, "Read-only file system")
sys.addaudithook(refuse)
"""
# Room for an index, but not for code.
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))"


def compiled(folder, *types, before=""):
    done = subprocess.run(
        [sys.executable, "-B", "-c", before + PROGRAM, *(types or ["f4"])],
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return int(done.stdout)


def test_a_truncated_cache_mends_itself(tmp_path):
    assert compiled(tmp_path) == 1
    for pattern, share in [("*.nbi", 0), ("*.nbi", 0.5), ("*.nbc", 0.5)]:
        [path] = tmp_path.rglob(pattern)
        os.truncate(path, int(share * path.stat().st_size))
        assert compiled(tmp_path) == 1
    assert compiled(tmp_path) == 0


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_stops_no_run_and_leaves_no_wrong_code(tmp_path):
    assert compiled(tmp_path, "f8") == 1
    [index] = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert compiled(tmp_path, before=FULL_DISK) == 1
    # The new index has float32 where the code for float64 still lies.
    assert index.stat().st_size and len(list(index.parent.iterdir())) == 2
    assert [compiled(tmp_path), compiled(tmp_path)] == [1, 0]


def test_a_read_only_cache_is_read(tmp_path):
    assert compiled(tmp_path / "cache", before=READ_ONLY) == 1
    assert not list(tmp_path.iterdir())
    assert compiled(tmp_path / "cache") == 1
    assert compiled(tmp_path / "cache", "f4", "f8", before=READ_ONLY) == 1


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu.max": "max 100000"}, 48),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 48),
    ],
)
def test_threads_keep_within_a_container_quota(files, cores, monkeypatch):
    assert ThreadPool().size  # Imports come before the mocks.
    files = {f"/sys/fs/cgroup/{name}": text for name, text in files.items()}
    with monkeypatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 64)
        patch.setattr(os, "sched_getaffinity", lambda _: range(48), raising=False)
        patch.setattr(os.path, "exists", files.__contains__)
        patch.setattr(builtins, "open", lambda path: io.StringIO(files[path]))
        sizes = ThreadPool().size, ThreadPool(9).size
    assert sizes == (cores, 9)


def test_an_interrupt_stops_the_jobs_of_other_threads():
    started, ended = threading.Event(), []

    def job(share):
        if share == 0:
            started.wait()
            raise KeyboardInterrupt
        started.set()
        for _ in range(10_000):
            pool.stop_if_closing()
            time.sleep(0.001)
        ended.append(share)

    with pytest.raises(KeyboardInterrupt), ThreadPool(2) as pool:
        pool.run(job, 2)
    assert not ended
