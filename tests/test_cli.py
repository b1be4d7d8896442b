import errno
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import coterie as ct
from coterie import cli, examples
from coterie.results.hierarchy import Hierarchy

PROGRAM = [sys.executable, "-m", "coterie"]
ODD_NAMES = ["007", "7", "NA", "=1+1", "@ada", "[bold]x[/]", "\x1b[31mred", "a,b", "'-x", "Zoë"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ring = nx.ring_of_cliques(12, 6)
    Path("ring.csv").write_text("source,target\n" + "".join(f"{u},{v}\n" for u, v in ring.edges))


@pytest.fixture
def run(capfd):
    def run(line, status=0):
        found = cli.run(shlex.split(line))
        output = capfd.readouterr()
        assert found == status, output.err
        return output

    return run


def write_odd_names():
    groups = ODD_NAMES[:5], ODD_NAMES[5:]
    rows = [f'"{u}","{v}"\n' for group in groups for u in group for v in group if u < v]
    Path("odd.csv").write_text("source,target\n" + "".join(rows), encoding="utf-8")


def test_detect_prints_the_librarys_result(run):
    result = ct.detect("ring.csv")
    out, err = run("detect ring.csv")
    assert out.splitlines() == ["node,community"] + [
        f"{n},{c}" for n, c in result.to_dict().items()
    ]
    assert result.n_communities == 12
    assert result.summary() in err
    assert run("detect ring.csv --quiet") == (out, "")


def test_options_reach_the_method(run):
    def count(options):
        return len(set(json.loads(run(f"detect --json {options}").out)["membership"]["community"]))

    assert count("ring.csv --cut 3") == 3
    assert count("ring.csv --method modularity --resolution 0.001") == 1
    assert count("ring.csv --method modularity --threads 1 --seed 5") == 12
    facts = json.loads(run("detect ring.csv --json -o out.csv --null uniform --seed 3").out)
    assert (facts["seed"], facts["null"]) == (3, "uniform")
    assert Path("out.csv").read_text().startswith("node,community\n")


@pytest.mark.parametrize(
    ("method", "flags", "options"),
    [
        ("modularity", "--search spectral --no-refine", {"search": "spectral", "refine": False}),
        ("p-clique", "--p 0.15", {"p": 0.15}),
        ("p_clique", "--p 0.1 --search spectral", {"p": 0.1, "search": "spectral"}),
        ("local-clique", "--alpha 0.2 --null uniform", {"alpha": 0.2, "null": "uniform"}),
        ("bisect", "--objective ncut --cut zero", {"objective": "ncut", "cut": "zero"}),
        ("bisect", "--no-regularize --no-refine", {"regularize": False, "refine": False}),
        ("spectral", "-k 3 --seed 2", {"k": 3, "seed": 2}),
        ("spectral", "", {}),
    ],
)
def test_every_method_gives_the_librarys_result(run, method, flags, options):
    function = getattr(ct, cli.detect.METHODS[method.replace("_", "-")])
    result = function(examples.load("karate"), **options)
    out, err = run(f"detect --example karate --json --method {method} {flags}")
    assert json.loads(out)["membership"]["community"] == result.labels.tolist()
    assert json.loads(out)["options"] == dict(result.options)
    assert result.summary() in err


def test_scan_prints_the_librarys_result(run):
    scan = ct.scan("ring.csv")
    out, err = run("scan ring.csv")
    assert out.splitlines() == scan.to_frame().to_csv(index=False).splitlines()
    assert scan.summary() in err
    facts = json.loads(run("scan ring.csv --over resolution --values 1,0.001 --json -o s.tsv").out)
    assert (facts["best"], facts["table"]["communities"]) == (1, [1, 12])
    assert Path("s.tsv").read_text().startswith("resolution\tcommunities\t")
    assert run("scan --example karate --steps 5 -q").out.count("\n") == 6


def test_options_reach_the_reader(run):
    Path("t.csv").write_text("year,x,y,n\n1,é,b,3\n2,c,d,1\n", encoding="latin-1")
    Path("l.csv").write_text("node,community\né,0\nb,0\nc,1\nd,1\n", encoding="latin-1")
    line = "score t.csv l.csv --json --source x --target 3 --header --encoding latin-1"
    assert json.loads(run(f"{line} --weight n").out)["modularity"] == pytest.approx(0.375)
    assert json.loads(run(f"{line} --no-weight").out)["modularity"] == pytest.approx(0.5)


@pytest.mark.parametrize("name", examples.NAMES)
def test_every_example_runs(run, name):
    assert run(f"detect --example {name}").out.count("\n") == examples.load(name).n_nodes + 1


@pytest.mark.parametrize("output", ["o.csv", "o.tsv", "o.json", "o.csv.gz", "o.json.gz"])
def test_odd_names_go_from_detect_to_score_and_compare(run, output):
    write_odd_names()
    assert "\x1b" not in run(f"detect odd.csv --method modularity -o {output}").err
    assert json.loads(run(f"score odd.csv {output} --json").out)["modularity"] == 0.5
    membership = {"node": ODD_NAMES, "community": list("aaaaabbbbb")}
    Path("truth.json").write_text(json.dumps({"membership": membership}))
    figures = json.loads(run(f"compare truth.json {output} --json").out)
    assert (figures["nodes"], figures["nmi"]) == (10, 1)


def test_score_matches_networkx(run):
    Path("l.csv").write_text("node,label\n" + "".join(f"{n},g{n // 12}\n" for n in range(72)))
    groups = [range(start, start + 12) for start in range(0, 72, 12)]
    expected = nx.community.modularity(nx.ring_of_cliques(12, 6), groups, resolution=2)
    out = run("score ring.csv l.csv --resolution 2 --p 0.1").out
    assert float(re.search(r"modularity +(\S+)", out)[1]) == pytest.approx(expected, abs=1e-6)
    assert "p clique index" in out


def test_compare_leaves_out_extra_nodes_of_one_file_only(run):
    Path("a.csv").write_text("node,community\n1,0\n2,0\n3,1\n")
    Path("b.csv").write_text("node,community\n3,x\nalone,z\n2,y\n1,y\n")
    Path("c.csv").write_text("node,community\n1,0\n2,1\n9,1\n")
    figures = json.loads(run("compare a.csv b.csv --json").out)
    assert (figures["nodes"], figures["nodes_left_out"], figures["ari"]) == (3, 1, 1)
    assert "--common" in run("compare a.csv c.csv", status=1).err
    assert json.loads(run("compare a.csv c.csv --common --json").out)["pair_error"] == 1


@pytest.mark.parametrize(
    ("line", "make"),
    [
        ("sbm4 --seed 2", lambda g: g.sbm("SBM4", seed=2).graph),
        ("erdos-renyi --nodes 50 --degree 12", lambda g: g.erdos_renyi(50, degree=12)),
        ("ring-of-cliques --cliques 3 --size 4", lambda g: g.ring_of_cliques(3, 4).graph),
        (
            "block-model --sizes 9,20 --density 0.9,0.5 --between 0.1",
            lambda g: g.block_model([9, 20], [0.9, 0.5], 0.1).graph,
        ),
        (
            "degree-corrected --sizes 40,40 --mixing 0.1",
            lambda g: g.degree_corrected_block_model([40, 40], mixing=0.1).graph,
        ),
    ],
)
def test_generate_writes_the_librarys_graph(run, line, make):
    run(f"generate {line} -o edges.csv")
    assert (ct.read("edges.csv").adjacency != make(ct.generators).adjacency).nnz == 0


def test_the_manuals_first_commands_run(run):
    manual = (Path(__file__).parents[1] / "docs" / "command-line.md").read_text(encoding="utf-8")
    for line in manual.split("```")[1].splitlines()[1:]:
        out = run(line.removeprefix("coterie ")).out
    assert float(re.search(r"nmi +(\S+)", out)[1]) > 0.98


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("detect ring.csv --resolution 2", 2, "--resolution does not apply to --method detect"),
        ("detect ring.csv --method modularity --null degree", 2, "--null does not apply"),
        ("detect ring.csv --method modularity --cut 2", 2, "--cut does not apply"),
        ("detect ring.csv --cut sweep", 2, "--cut takes a number"),
        ("detect ring.csv --method p-clique", 2, "needs --p"),
        ("detect ring.csv --method p-clique --p 2", 1, "from 0 to 1"),
        ("detect ring.csv --no-refine", 2, "--no-refine does not apply"),
        ("scan ring.csv --values 0.1,x", 2, "--values"),
        ("scan ring.csv --over k -o kept.csv", 1, "'resolution'"),
        ("scan ring.csv -o ring.csv", 1, "ring.csv"),
        ("detect ring.csv --method best", 2, "choose from detect, modularity"),
        ("detect ring.csv --example karate", 2, "not both"),
        ("detect --example karate --source a", 2, "--source does not apply"),
        ("detect --example chess", 2, "les-miserables"),
        ("detect ring.csv --weight w --no-weight", 2, "--weight does not apply"),
        ("detect ring.csv --seed x", 2, "--seed"),
        ("detect ring.csv --sede 1", 2, "--seed"),
        ("detect ring.csv --threads 0", 1, "threads"),
        ("detect ring.csv --null flat", 1, "flat"),
        ("detect ring.csv --cut 500", 1, "500"),
        ("detect absent.csv -o kept.csv", 1, "absent.csv"),
        ("detect 'two\nlines\x1b.csv'", 1, "lines"),
        ("detect ring.csv -o ./ring.csv", 1, "is the input"),
        ("detect ring.csv -o no/out.csv", 1, "does not exist"),
        ("detect ring.csv -o .", 1, "folder"),
        ("detect ring.csv -o out.ods", 1, "ods"),
        ("score ring.csv", 2, "LABELS"),
        ("score - -", 2, "standard input"),
        ("score ring.csv kept.csv", 1, "no label for 71 nodes"),
        ("compare kept.csv ring.csv", 1, "ring.csv"),
        ("generate erdos-renyi --p 0.1", 2, "needs --nodes"),
        ("generate erdos-renyi --nodes 9 --p 0.1 --labels l.csv", 2, "plants no groups"),
        ("generate SBM1 --size 3", 2, "--size does not apply"),
        ("generate block-model --sizes 3,x", 2, "--sizes"),
        ("generate SBM1 -o kept.csv --labels ./kept.csv", 1, "both"),
        ("cluster", 2, "cluster"),
    ],
)
def test_an_error_takes_one_line_and_harms_no_file(run, line, status, message):
    Path("kept.csv").write_text("node,community\n0,0\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    out, err = run(line + " -q" * line.startswith(("detect", "scan", "score")), status)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert "\x1b" not in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("line", "absent"),
    [
        ("--help", {"numba", "numpy", "pandas", "matplotlib"}),
        ("detect --help", {"numba", "numpy", "pandas", "matplotlib"}),
        ("detect ring.csv", {"pandas", "matplotlib", "networkx", "sklearn", "rich"}),
        ("detect --example karate", {"pandas", "matplotlib"}),
    ],
)
def test_heavy_libraries_stay_unloaded(line, absent):
    code = "import sys, coterie.cli as c; assert c.main() == 0; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, *line.split()], capture_output=True)
    assert done.returncode == 0
    assert not absent & set(done.stdout.decode().splitlines()[-1].split())


def test_standard_input(run):
    done = subprocess.run([*PROGRAM, "detect"], input=Path("ring.csv").read_bytes(), stdout=-1)
    assert done.stdout.decode() == run("detect ring.csv").out


def test_redirected_input_is_not_overwritten():
    with Path("ring.csv").open() as edges:
        done = subprocess.run([*PROGRAM, "detect", "-o", "ring.csv"], stdin=edges, stderr=-1)
    assert b"is the input" in done.stderr


def test_a_closed_pipe_ends_quietly_and_stops_no_file():
    line = [*PROGRAM, "generate", "SBM2", "-q", "--labels", "truth.csv"]
    with subprocess.Popen(line, stdout=-1, stderr=-1) as process:
        assert process.stdout.readline() == b"source,target\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert ct.load("truth.csv").n_communities > 1


def test_names_cannot_steer_a_terminal():
    write_odd_names()
    screen, terminal = pty.openpty()
    subprocess.run([*PROGRAM, "detect", "odd.csv", "-q"], stdout=terminal, check=True)
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"\x1b" not in shown
    assert rb"\x1b[31mred" in shown


def test_a_first_run_says_that_it_compiles_and_heeds_ctrl_c(tmp_path):
    with subprocess.Popen(
        [*PROGRAM, "detect", "ring.csv", "-o", "out.csv"],
        stderr=subprocess.PIPE,
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "empty")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline().startswith(b"Compiling")
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"coterie: interrupted\n", 130)
    assert not Path("out.csv").exists()


def test_a_later_run_does_not_compile(run):
    run("detect ring.csv")
    done = subprocess.run([*PROGRAM, "detect", "ring.csv"], capture_output=True, check=True)
    assert b"Compiling" not in done.stderr


@pytest.mark.parametrize(
    ("method", "flags", "options"),
    [
        ("block-model", "--plain --alpha 2", {"degree_corrected": False, "alpha": 2}),
        ("mixed-membership", "--link cosine --inference mcmc", {"link": "cosine"}),
    ],
)
def test_bayesian_models_write_labels_and_memberships(run, method, flags, options):
    function = getattr(ct, cli.detect.METHODS[method])
    result = function(examples.load("karate"), 2, chains=2, draws=50, **options)
    line = f"detect --example karate --method {method} -k 2 --chains 2 --draws 50 {flags}"
    out, err = run(f"{line} --memberships table.csv")
    assert out.splitlines()[1:] == [f"{n},{c}" for n, c in result.partition.to_dict().items()]
    assert "R-hat" in err
    header, *rows = Path("table.csv").read_text().splitlines()
    assert header == "node,community,mean,sd,mc_error,2.5%,median,97.5%,r_hat,ess"
    assert [float(row.split(",")[2]) for row in rows] == result.mean.ravel().tolist()
    facts = json.loads(run(f"{line} --json --memberships table.json").out)
    assert facts["r_hat"] == result.r_hat
    assert json.loads(Path("table.json").read_text())["mean"] == result.mean.ravel().tolist()


def test_memberships_need_a_posterior_and_a_place_of_their_own(run):
    assert "does not apply" in run("detect ring.csv --memberships m.csv", 2).err
    line = "detect ring.csv --method block-model --memberships"
    assert "is the input" in run(f"{line} ring.csv", 1).err
    assert "two outputs" in run(f"{line} -", 1).err
    assert "standard output" in run(f"{line} - -o out.csv --json", 2).err


def test_controls_reach_detect(run):
    def sizes(options):
        run(f"detect ring.csv -o out.csv {options}")
        return ct.load("out.csv").to_frame().community.value_counts()

    assert len(sizes("-k 5")) == 5
    assert sizes("--min-size 12").min() >= 12
    assert sizes("--max-size 4").max() <= 4
    Path("fixed.csv").write_text("node,community\n0,70\n30,80\n")
    assert sizes("--fixed fixed.csv")[[70, 80]].tolist() == [6, 6]
    run("detect ring.csv -o start.json")
    assert len(sizes("--initial start.json")) == 12
    assert "is the input" in run("detect ring.csv --fixed fixed.csv -o fixed.csv", 1).err
    assert "does not apply" in run("detect ring.csv --method bisect --min-size 3", 2).err


@pytest.mark.parametrize("saved", ["result.csv", "result.json"])
def test_update_keeps_ids_and_may_replace_its_input(run, saved):
    run(f"detect ring.csv -o {saved}")
    before = ct.load(saved).to_dict()
    ring = nx.ring_of_cliques(12, 6).subgraph(range(6, 72))
    nx.to_pandas_edgelist(ring).to_csv("later.csv", index=False)
    run(f"update {saved} later.csv -o {saved}")
    assert ct.load(saved).to_dict() == {node: before[node] for node in ring}


def test_track_writes_members_and_events(run):
    edges = nx.ring_of_cliques(12, 6).edges
    rows = [f"0{day}/03/2024,{u},{v}\n" for day in (1, 2) for u, v in edges if day == 1 or u > 5]
    Path("timed.csv").write_text("when,from,to\n" + "".join(rows))
    assert "day or the month first" in run("track timed.csv --time when", 1).err
    out, err = run("track timed.csv --time when --time-format %d/%m/%Y --events events.csv")
    assert out.splitlines()[0] == "window,node,community"
    first = out.splitlines()[1].split(",")
    assert first[:2] == ["2024-03-01", "0"]
    assert Path("events.csv").read_text().splitlines()[1:] == [f'2024-03-02,death,{first[2]},"",6']
    assert "12 communities over 2 windows" in err


def test_recommend_prints_the_librarys_links(run):
    Path("some.txt").write_text("product\n7\n8\n9\n")
    links = ct.recommend("ring.csv", [0, 2], top=2, candidates=[7, 8, 9])
    found = run("recommend ring.csv --node 0 --node 2 --top 2 --candidates some.txt --json").out
    assert len(links)
    assert json.loads(found) == links.to_dict("list")
    assert "nobody" in run("recommend ring.csv --node nobody", 1).err


@pytest.mark.parametrize(
    "command",
    ["detect ring.csv", "scan ring.csv --steps 3", "detect ring.csv --method block-model"],
)
def test_plot_writes_a_picture(run, command):
    run(f"{command} --plot picture.png")
    assert Path("picture.png").read_bytes().startswith(b"\x89PNG")
    assert "end the name in .png" in run(f"{command} --plot picture.csv", 1).err


def test_the_tutorial_runs_as_written(run):
    text = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        elif language == "sh":
            said = "".join(
                "".join(run(line.removeprefix("coterie "))) for line in block.splitlines()
            )
        else:
            assert all(line in said for line in block.splitlines())
    assert "<html" in Path("report.html").read_text(encoding="utf-8")
    assert (
        ct.load("communities.json").to_dict()["Newcomer"]
        == ct.load("communities.json").to_dict()["Myriel"]
    )


def test_a_cut_has_a_verdict_and_its_report_the_name_of_the_file(run):
    cut = ct.detect("ring.csv").hierarchy.cut(6)
    evidence = ct.metrics.evidence("ring.csv", cut)
    out, err = run("detect ring.csv --cut 6 -o out.csv --json --report out.html")
    assert json.loads(out)["evidence"] == pytest.approx(evidence)
    page = Path("out.html").read_text("utf-8")
    for text in err, page, cut.summary(), cut._repr_html_():
        assert text.count(f"Strong evidence ({evidence:.1f} nats)") == 1
    assert "<title>Communities in ring.csv" in page


def test_a_graph_too_large_for_a_report_is_refused_before_the_search(run, monkeypatch):
    monkeypatch.setattr("coterie.view.report.MOST_NODES", 10)
    monkeypatch.setattr(ct, "detect", lambda graph, progress: pytest.fail("searched"))
    assert "at most 10 nodes" in run("detect ring.csv --report out.html", 1).err


@pytest.mark.parametrize("name", ["part.parquet", "new.parquet"])
def test_no_output_replaces_or_joins_the_parts_of_a_folder(run, name):
    Path("parts").mkdir()
    nx.to_pandas_edgelist(nx.path_graph(5)).to_parquet("parts/part.parquet")
    assert "inside the input folder" in run(f"detect parts -o parts/{name}", 1).err
    assert ct.read("parts").n_edges == 4


@pytest.mark.parametrize(
    "line",
    [
        "detect ring.csv -o old.csv --report old.html --plot old.svg --json",
        "detect ring.csv --method block-model --draws 8 --memberships old.csv --report old.html",
        "update found.csv ring.csv -o old.csv --report old.html --json",
        "scan ring.csv --steps 2 -o old.csv --plot old.svg --json",
        "track timed.csv -o old.csv --events old.tsv --json",
        "generate SBM1 -o old.csv --labels old.tsv",
    ],
)
def test_whichever_output_fails_no_file_is_replaced(run, monkeypatch, line):
    run("detect ring.csv -o found.csv")
    Path("timed.csv").write_text("time,from,to\n2024-03-01,a,b\n")
    files = re.findall(r"old\.\w+", line)
    for name in files:
        Path(name).write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def fill_the_disk(*_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    for files_that_fit in range(len(files)):
        room = iter(range(files_that_fit))
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fill_the_disk)
            assert run(line, 1) == ("", "coterie: No space left on device\n")
    if not line.startswith("generate"):
        with monkeypatch.context() as patch:
            patch.setattr("coterie.io.output.destination._write_stream", fill_the_disk)
            run(line, 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_every_command_can_be_quiet(run):
    run("detect ring.csv -o found.csv")
    line = "compare found.csv found.csv"
    assert run(f"{line} -q") == (run(line).out, "")
    for command in cli._COMMANDS:
        assert "-q, --quiet" in run(f"{command.__name__} --help").out


def test_a_cut_of_noise_is_judged_under_the_null_that_was_asked_for():
    noise = nx.gnm_random_graph(60, 240, seed=1)
    leaves = ct.Partition(ct.Graph(noise), np.arange(60), "detect", {"null": "uniform"}, 0)
    cut = Hierarchy(leaves).cut(3)
    assert cut.evidence == ct.metrics.evidence(noise, cut, null="uniform") < 0
    assert "No evidence that these groups" in cut.summary()


@pytest.mark.parametrize("flags", ["--two-mode --one-mode", "--no-header --header"])
def test_a_flag_and_its_opposite_are_refused(run, flags):
    assert "not both" in run(f"detect ring.csv {flags}", 2).err
