"""What the plots draw, read back from their Axes, and the layout and colours beneath them."""

import io
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist, pdist

import coterie as ct
from coterie import examples
from coterie.view import layout, palette

OF_PARTITIONS = ["network", "communities", "matrix", "tree", "draw"]


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def novel():
    return ct.detect(examples.load("les-miserables"))


@pytest.fixture(scope="module")
def mixed():
    return ct.mixed_membership(examples.load("karate"), 2)


def partition(graph, groups, ids=None):
    return ct.Partition(graph, np.asarray(groups), "given", {}, 0, ids)


def fills(collection):
    return [to_hex(colour) for colour in collection.get_facecolor()]


def texts(artists):
    return [artist.get_text() for artist in artists]


def render(ax):
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)


def test_colours_follow_ids_and_only_what_is_no_community_is_grey(ax):
    colours = palette.colours(np.arange(20))
    assert len(set(colours)) == 20 and palette.BACKGROUND not in colours
    assert palette.colours(np.array([7, 3])) == [colours[7], colours[3]]
    network = nx.disjoint_union(nx.ring_of_cliques(3, 8), nx.path_graph(2))
    dots = ct.plot.network(ct.detect(network), ax=ax).collections[1]
    assert [fill == palette.BACKGROUND for fill in fills(dots)] == [False] * 24 + [True] * 2


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(1, 450), st.integers(0, 900), st.integers(0, 99))
def test_discs_never_overlap(k, n_links, seed):
    random = np.random.default_rng(seed)
    sizes = np.minimum(random.zipf(1.5, k), 10**6)
    pairs = np.unique(np.sort(random.integers(k, size=(n_links, 2))), axis=0)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    discs = layout.place_discs(sizes, layout.Links(*pairs.T, random.random(len(pairs))))
    one, other = np.triu_indices(k, 1)
    assert np.isfinite(discs.centres).all()
    assert (pdist(discs.centres) >= discs.radii[one] + discs.radii[other]).all()


def test_nodes_keep_apart_and_inside_their_discs():
    sizes = np.arange(1, 61)
    codes = np.repeat(np.arange(sizes.size), sizes)
    graph = ct.Graph(nx.gnm_random_graph(codes.size, 4000, seed=0))
    discs = layout.place_discs(sizes, layout.group_links(graph, codes))
    points = layout.place_nodes(graph, codes, discs)
    assert (np.linalg.norm(points - discs.centres[codes], axis=1) < discs.radii[codes]).all()
    assert pdist(points).min() > 1


def test_network_draws_each_node_and_edge(novel, ax):
    assert ct.plot.network(novel, ax=ax) is ax
    lines, dots = ax.collections
    assert fills(dots) == palette.colours(novel.labels)
    assert texts(ax.texts) == novel.nodes.tolist()
    node_at = {tuple(point): node for node, point in enumerate(dots.get_offsets().tolist())}
    drawn = {tuple(node_at[tuple(end)] for end in line) for line in lines.get_segments()}
    assert drawn == {(u, v) for u, v in zip(*novel.graph.adjacency.nonzero(), strict=True) if u < v}


def test_a_graph_in_another_order_keeps_each_nodes_colour(novel, ax):
    other = nx.Graph()
    other.add_nodes_from(novel.nodes[::-1])
    ct.plot.network(other, novel, ax=ax)
    assert fills(ax.collections[1]) == palette.colours(novel.labels[::-1])
    with pytest.raises(ct.CoterieError, match="different nodes"):
        ct.plot.network(nx.path_graph(3), novel, ax=ax)


def test_the_map_shows_sizes_links_and_kept_ids(ax):
    graph = ct.Graph(nx.path_graph(14))
    ct.plot.communities(partition(graph, [0] + [1] * 4 + [2] * 9, np.array([41, 7, 12])), ax=ax)
    lines, discs = ax.collections
    assert len(lines.get_segments()) == 2
    assert discs.get_widths().tolist() == [4, 6, 2]
    assert fills(discs) == palette.colours(np.array([7, 12, 41]))
    assert texts(ax.texts) == ["12\nn = 9", "7\nn = 4", "41\nn = 1"]


def test_the_matrix_is_the_adjacency_in_the_order_of_its_labels(novel, ax):
    ct.plot.matrix(novel, ax=ax)
    order = [novel.nodes.tolist().index(name) for name in texts(ax.get_yticklabels())]
    assert (np.diff(novel.labels[order]) >= 0).all()
    expected = novel.graph.adjacency.toarray()[np.ix_(order, order)]
    assert np.array_equal(ax.images[0].get_array().filled(0), expected)
    assert [box.get_width() for box in ax.patches] == novel.sizes.tolist()


def test_a_binned_matrix_shows_density(ax):
    graph = ct.Graph(nx.complete_multipartite_graph(300, 300))
    ct.plot.matrix(partition(graph, np.arange(600) // 300), ax=ax)
    expected = np.kron([[0, 1], [1, 0]], np.ones((150, 150)))
    assert np.array_equal(ax.images[0].get_array().filled(0), expected)


def test_the_hierarchy_forks_as_its_cuts_do(novel, ax):
    ct.plot.tree(novel, ax=ax)
    rows = [int(text.split(":")[0]) for text in texts(ax.get_yticklabels())]
    assert sorted(rows) == novel.ids.tolist()
    forks = sorted(line.get_xdata()[1] for line in ax.lines)
    assert forks == list(range(2, novel.n_communities + 1))
    for k in forks:  # The groups of each level are runs of rows.
        group = dict(zip(novel.labels, novel.hierarchy.cut(int(k)).labels, strict=True))
        assert np.count_nonzero(np.diff([group[row] for row in rows])) == k - 1


def test_a_clique_tree_names_the_members_of_its_leaves(novel, ax):
    result = ct.local_clique(novel.graph)
    ct.plot.tree(result, ax=ax)
    leaves = [place for place, block in enumerate(result.tree) if block.left is None]
    assert len(ax.lines) == len(leaves) - 1 == len(ax.get_yticks()) - 1
    for text in texts(ax.get_yticklabels()):
        size, named = int(text.split()[1]), set(text.partition("(")[2][:-1].split(", "))
        blocks = [set(result.tree.members(leaf)) for leaf in leaves]
        assert any(len(block) == size and named <= block for block in blocks)


def test_a_long_tree_folds_without_losing_nodes(ax):
    graph = ct.Graph(nx.ring_of_cliques(100, 5))
    ct.plot.tree(partition(graph, np.arange(500) // 5), ax=ax)
    rows = texts(ax.get_yticklabels())
    assert len(rows) == 40
    assert sum(int(row.split(": ")[-1].split()[0]) for row in rows) == 500


def test_scan_draws_evidence_counts_and_ranges(novel, ax):
    scan = ct.scan(novel.graph)
    ct.plot.draw(scan, ax=ax)
    assert ax.lines[0].get_xydata().T.tolist() == [list(scan.values), list(scan.evidence)]
    assert list(ax.figure.axes[1].lines[0].get_ydata()) == scan.columns()["communities"].tolist()
    assert [span.get_x() for span in ax.patches] == [stable.low for stable in scan.ranges]
    assert ax.lines[1].get_xydata().tolist() == [[scan.best.options["p"], max(scan.evidence)]]


def test_memberships_draw_the_tables_intervals(mixed, ax):
    ct.plot.memberships(mixed, nodes=[8, 2], ax=ax)
    table = mixed.to_frame().set_index("node").loc[[8, 2]].query("mean >= 0.05")
    bars, dots = ax.collections
    assert texts(ax.get_xticklabels()) == ["8", "2"]
    assert np.allclose(dots.get_offsets()[:, 1], table["mean"])
    assert np.allclose(np.array(bars.get_segments())[:, :, 1], table[["2.5%", "97.5%"]])
    assert fills(dots) == palette.colours(table["community"].to_numpy())
    with pytest.raises(ct.CoterieError, match="no node 99"):
        ct.plot.memberships(mixed, nodes=[99], ax=ax)


def test_many_memberships_are_bars_and_a_variational_fit_has_no_intervals(ax):
    graph = nx.planted_partition_graph(2, 250, 0.1, 0.005, seed=0)
    ct.plot.draw(ct.mixed_membership(graph, 2, inference="variational"), ax=ax)
    (bars,) = ax.collections
    heights = [np.ptp(path.vertices[:, 1]) for path in bars.get_paths()]
    assert sum(heights) == pytest.approx(400, abs=0.1)
    assert "400 of 500" in ax.get_xlabel() and "interval" not in ax.get_title()


@pytest.mark.parametrize("plot", ["network", "matrix", "tree", "memberships"])
def test_names_are_not_mathematics(plot, ax):
    graph = nx.relabel_nodes(nx.barbell_graph(4, 0), lambda node: rf"$\nope{node}$")
    result = ct.mixed_membership(graph, 2) if plot == "memberships" else ct.detect(graph)
    getattr(ct.plot, plot)(result, ax=ax)
    render(ax)
    written = texts([*ax.texts, *ax.get_xticklabels(), *ax.get_yticklabels()])
    assert any(r"$\nope3$" in text for text in written)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", OF_PARTITIONS)
@pytest.mark.parametrize("method", ["detect", "local_clique"])
@pytest.mark.parametrize("n", [0, 1, 3])
def test_graphs_without_edges(plot, method, n, ax):
    getattr(ct.plot, plot)(getattr(ct, method)(nx.empty_graph(n)), ax=ax)
    render(ax)
    if plot == "matrix":
        assert len(ax.patches) == n
    else:
        assert len(ax.collections[-1].get_offsets()) == n


def test_a_large_graph_gets_the_map(ax):
    n = 120_000
    graph = ct.Graph.from_edges(np.arange(n - 1), np.arange(1, n), nodes=n)
    result = partition(graph, np.arange(n) // 30)
    with pytest.raises(ct.CoterieError, match=r"plot\.communities"):
        ct.plot.network(result, ax=ax)
    ct.plot.draw(result, ax=ax)
    assert len(ax.collections[-1].get_offsets()) == 3000
    assert "the largest 3,000 drawn, with 90,000 nodes" in ax.get_title()


@pytest.mark.parametrize("plot", [*OF_PARTITIONS, "scan", "memberships"])
def test_the_wrong_argument_is_named_and_opens_no_figure(plot, novel):
    before = pyplot.get_fignums()
    with pytest.raises(ct.CoterieError, match="not a Graph"):
        getattr(ct.plot, plot)(novel.graph)
    assert pyplot.get_fignums() == before


def test_without_matplotlib():
    code = (
        "import sys; sys.modules['matplotlib'] = None; import coterie as ct\n"
        "try: ct.plot.draw(ct.detect([(0, 1)]))\n"
        "except ct.CoterieError as error: print(error)"
    )
    assert "coterie[all]" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_the_discs_of_a_family_lie_together():
    random = np.random.default_rng(0)
    sizes, family = random.integers(1, 50, 200), np.arange(200) % 7 * 3
    links = layout.group_links(ct.Graph(nx.gnm_random_graph(200, 600, seed=0)), np.arange(200))
    discs = layout.place_families(sizes, links, family)
    one, other = np.triu_indices(200, 1)
    assert (pdist(discs.centres) >= discs.radii[one] + discs.radii[other]).all()
    middles = np.array([discs.centres[family == number * 3].mean(axis=0) for number in range(7)])
    nearest = np.linalg.norm(discs.centres[:, None] - middles, axis=2).argmin(axis=1)
    assert np.array_equal(nearest * 3, family)


def ties_of_every_kind(**kinds):
    """Two triangles, and two ties from the first to the second."""
    source, target = [0, 1, 2, 3, 4, 5, 0, 1], [1, 2, 0, 4, 5, 3, 3, 4]
    return partition(ct.Graph.from_edges(source, target, nodes=6, **kinds), [0, 0, 0, 1, 1, 1])


def cells(ax):
    """The matrix in the order of the nodes."""
    order = np.argsort(list(map(int, texts(ax.get_yticklabels()))))
    return ax.images[0].get_array().filled(0)[np.ix_(order, order)]


def test_negative_ties_are_red_and_negative():
    result = ties_of_every_kind(weights=[1] * 6 + [-2, -1])
    network, discs, table = Figure().subplots(3)
    strokes = ct.plot.network(result, ax=network).collections[0].get_edgecolor()
    assert list(map(to_hex, strokes)).count(palette.NEGATIVE) == 2
    assert texts(network.get_legend().get_texts()) == ["negative tie"]
    (stroke,) = ct.plot.communities(result, ax=discs).collections[0].get_edgecolor()
    assert to_hex(stroke) == palette.NEGATIVE
    drawn = cells(ct.plot.matrix(result, ax=table))
    assert (drawn[0, 3], drawn[3, 0], drawn[0, 1]) == (-2, -2, 1)
    render(table)


def test_arcs_point_at_their_targets():
    result = ties_of_every_kind(directed=True)
    network, discs, table = Figure().subplots(3)
    for plot, ax, targets in [
        ("network", network, [0, 1, 2, 3, 3, 4, 4, 5]),
        ("communities", discs, [1]),
    ]:
        _, heads, dots = getattr(ct.plot, plot)(result, ax=ax).collections
        tips = np.array([path.vertices[0] for path in heads.get_paths()])
        gaps = cdist(tips, dots.get_offsets()) - dots.get_widths() / 2
        assert sorted(np.isclose(gaps, 0).nonzero()[1]) == targets
    drawn = cells(ct.plot.matrix(result, ax=table))
    assert (drawn[0, 3], drawn[3, 0], drawn.sum(), table.get_ylabel()[:6]) == (1, 0, 8, "source")


def test_one_layer_is_drawn_with_the_nodes_in_their_places():
    result = ties_of_every_kind(layer=["work"] * 6 + [r"$\nope$"] * 2)
    whole, one, table = Figure().subplots(3)
    ct.plot.network(result, ax=whole)
    ct.plot.network(result, layer=r"$\nope$", ax=one)
    assert [len(ax.collections[0].get_segments()) for ax in (whole, one)] == [8, 2]
    assert np.array_equal(whole.collections[1].get_offsets(), one.collections[1].get_offsets())
    assert cells(ct.plot.matrix(result, layer="work", ax=table)).sum() == 12
    assert "all 2 layers" in whole.get_title() and "layer: work" in table.get_title()
    render(one)
    with pytest.raises(ct.CoterieError, match=r"no layer 'play'.*'work'"):
        ct.plot.communities(result, layer="play")


def test_two_sides_have_two_shapes_and_a_rectangular_matrix():
    sides = {"sides": np.arange(5) > 2, "side_names": ("user", "film")}
    graph = ct.Graph.from_edges([0, 1, 4], [3, 3, 2], [5, 4, 3], nodes=[1, 2, 3, 1, 2], **sides)
    result, (network, table) = partition(graph, [0, 0, 1, 0, 1]), Figure().subplots(2)
    _, dots, squares = ct.plot.network(result, ax=network).collections
    assert (len(dots.get_offsets()), len(squares.get_paths())) == (3, 2)
    assert texts(network.texts) == list("12312")
    assert texts(network.get_legend().get_texts()) == ["user", "film"]
    ct.plot.matrix(result, ax=table)
    assert table.images[0].get_array().filled(0).tolist() == [[5, 0], [4, 0], [0, 3]]
    assert [(box.get_width(), box.get_height()) for box in table.patches] == [(1, 2), (1, 1)]
    assert (table.get_ylabel()[:4], table.get_xlabel()[:4]) == ("user", "film")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", ["network", "matrix", "tree"])
def test_a_name_that_the_usual_font_lacks_gets_a_font_that_has_it(plot, ax):
    name = (
        "\N{CIRCLED LATIN SMALL LETTER A}"  # Matplotlib brings a font with it, but not as default.
    )
    getattr(ct.plot, plot)(partition(ct.Graph([(name, "b")]), [0, 0]), ax=ax)
    render(ax)
    assert any(name in text for text in texts([*ax.texts, *ax.get_yticklabels()]))


def test_without_such_a_font_one_line_says_so(tmp_path):
    unassigned = "\U0003fff0\U0003fff1"
    edges = "source,target\n" + "".join(f"a,{name}\n" for name in unassigned)
    command = [sys.executable, "-m", "coterie", "detect", "-", "--quiet", "--plot", "plot.png"]
    done = subprocess.run(command, input=edges.encode(), cwd=tmp_path, capture_output=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 0 and line.startswith(b"coterie: No installed font has ")
