import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import signal, stats

import coterie as ct
from coterie.bayes import chains
from coterie.bayes.diagnostics import effective_size, split_r_hat
from coterie.bayes.draws import Draws
from coterie.bayes.estimates import Estimates
from coterie.kernels.jit import kernel
from coterie.kernels.random import gamma, normal, stream, uniform
from coterie.runtime.threads import ThreadPool

GRAPH = ct.Graph(nx.path_graph("abcdef"))
CENTRES = np.array([[40, 3, 2], [3, 40, 2], [3, 40, 2], [2, 3, 40], [2, 3, 40], [2, 18, 25.0]])


class Switching:
    """Independent Dirichlet draws, each under a labelling of its own."""

    def __init__(self, seed, centres):
        self.random, self.centres = np.random.default_rng(seed), centres

    def warm(self, start, stop):
        pass

    def sample(self, count):
        orders = self.random.random((count, 3)).argsort(axis=1)
        values = self.random.gamma(self.centres[:, orders].transpose(1, 0, 2))
        values /= values.sum(axis=2, keepdims=True)
        return Draws(
            values, {"name": orders * 1.0, "B": 10.0 * orders[..., None] + orders[:, None]}
        )


def fit(centres=(CENTRES,) * 4):
    with ThreadPool(2) as pool:
        estimates = chains.run_chains(
            [Switching(*pair) for pair in enumerate(centres)],
            (6, 3),
            warmup=0,
            draws=1000,
            work=1e5,
            pool=pool,
            report=lambda stage, share: None,
        )
    return ct.Posterior(GRAPH, estimates, None, "test", {}, 0)


@pytest.fixture(params=[0, chains.KEPT_VALUES], ids=["sums", "draws"])
def _either_store(request, monkeypatch):
    monkeypatch.setattr(chains, "KEPT_VALUES", request.param)


@pytest.mark.usefixtures("_either_store")
def test_switched_labels_are_undone():
    result = fit()
    assert result.labels.tolist() == [2, 1, 1, 0, 0, 0]
    assert result.parameters["name"].tolist() == [2, 1, 0]
    assert result.parameters["B"].tolist() == [[22, 21, 20], [12, 11, 10], [2, 1, 0]]
    table, exact = result.to_frame(), stats.beta(a := CENTRES[:, ::-1].ravel(), 45 - a)
    assert table["mean"].to_numpy() == pytest.approx(exact.mean(), abs=0.005)
    assert table["sd"].to_numpy() == pytest.approx(exact.std(), rel=0.08)
    assert table["97.5%"].to_numpy() == pytest.approx(exact.ppf(0.975), abs=0.015)
    assert result.r_hat < 1.01
    assert result.ess > 2000
    assert result.communities() == [set("def"), set("bcf"), set("a")]
    assert "chains agree" in result.summary()


@pytest.mark.usefixtures("_either_store")
def test_chains_that_disagree_are_reported():
    other = CENTRES.copy()
    other[5] = 30, 10, 5
    result = fit([CENTRES, other])
    assert result.r_hat > 2
    assert result.ess < 50
    assert "DISAGREE on 1 node " in result.summary()


@pytest.mark.parametrize(("memory", "offset"), [(0, 0), (0.9, 0), (-0.3, 0), (0.5, 1)])
def test_diagnostics_match_arviz(memory, offset):
    arviz = pytest.importorskip("arviz")
    draws = signal.lfilter([1], [1, -memory], np.random.default_rng(1).normal(size=(4, 1001)))
    draws[0] += offset
    assert split_r_hat(draws) == pytest.approx(float(arviz.rhat(draws, method="split")))
    assert effective_size(draws) == pytest.approx(float(arviz.ess(draws, method="mean")), rel=0.02)


def test_export_to_arviz():
    pytest.importorskip("arviz")
    result = fit()
    exported = result.to_arviz().posterior
    mean = exported["membership"].mean(("chain", "draw"))
    assert mean.sel(node="f").to_numpy() == pytest.approx(result.mean[5])
    assert exported["B"].shape == (4, 1000, 3, 3)


def test_a_variational_fit_claims_no_intervals():
    result = ct.Posterior(GRAPH, Estimates(CENTRES / 45, {}), None, "test", {}, 0)
    assert list(result.to_frame()) == ["node", "community", "mean"]
    assert result.r_hat is result.ess is None
    assert "no intervals" in result.summary()
    with pytest.raises(ct.CoterieError, match="no draws"):
        result.to_arviz()


def test_a_posterior_stays_immutable_through_pickling():
    result = pickle.loads(pickle.dumps(fit()))
    with pytest.raises(AttributeError):
        result.mean = None
    with pytest.raises(ValueError, match="read-only"):
        result.mean[0] = 0
    with pytest.raises(ct.CoterieError, match="no node 'z'"):
        result.link_probability([("a", "z")])
    for pair in {"a", "b"}, (["a"], "b"):
        with pytest.raises(ct.CoterieError, match="tuple of two nodes"):
            result.link_probability([pair])


@kernel
def fill(state, out):
    for place in range(out.shape[1]):
        out[0, place], out[1, place] = uniform(state), normal(state)
        out[2, place], out[3, place] = gamma(state, 0.2), gamma(state, 7.0)


def test_random_numbers_follow_their_laws():
    fill(stream(0), out := np.empty((4, 50_000)))
    laws = stats.uniform, stats.norm, stats.gamma(0.2), stats.gamma(7)
    for values, law in zip(out, laws, strict=True):
        assert stats.kstest(values, law.cdf).pvalue > 0.001


def test_a_posterior_serves_as_labels():
    graph, cliques = ct.generators.ring_of_cliques(3, 8)
    posterior = ct.block_model(graph, k=3, draws=20)
    assert ct.metrics.nmi(posterior, cliques) == pytest.approx(1)
    assert ct.metrics.modularity(graph, posterior) == pytest.approx(posterior.partition.modularity)
