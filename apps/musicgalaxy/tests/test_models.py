import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from musicgalaxy.errors import MusicGalaxyError
from musicgalaxy.models import crf, hmm
from musicgalaxy.models.classifier import default_classifier
from musicgalaxy.models.labels import ARTIST, N_LABELS, OTHER, SONG, Example, Span
from musicgalaxy.models.lexicon import find
from musicgalaxy.models.storage import PACKAGED, load
from musicgalaxy.models.tagger import load_model, tag
from musicgalaxy.names import name_key
from musicgalaxy.training.weak_labels import label_title

LENGTHS = [1, 0, 2, 3, 5]


def paths(length):
    return list(itertools.product(range(N_LABELS), repeat=length))


@pytest.mark.parametrize("seed", range(4))
def test_the_hmm_finds_the_likeliest_of_all_label_sequences(seed):
    random = np.random.default_rng(seed)
    transitions = np.log(random.dirichlet(np.ones(6), (6, 6)))
    offsets = np.cumsum([0, *LENGTHS])
    emissions = np.log(random.random((offsets[-1], N_LABELS)))

    def likelihood(path, start):
        states = [hmm.BOUNDARY, hmm.BOUNDARY, *path, hmm.BOUNDARY]
        moves = sum(transitions[tuple(states[i : i + 3])] for i in range(len(path) + 1))
        return moves + sum(emissions[start + i, label] for i, label in enumerate(path))

    found = hmm.viterbi(emissions, transitions, offsets)
    for start, stop in itertools.pairwise(offsets):
        best = max(paths(stop - start), key=lambda path: likelihood(path, start))
        assert tuple(found[start:stop]) == best


def test_the_hmm_counts_triples_within_titles():
    model = hmm.HiddenMarkovModel.fit(
        [Example("a - b", "", [Span(0, 1, ARTIST), Span(4, 5, SONG)], "")] * 10
    )
    edge = hmm.BOUNDARY
    seen = [(edge, edge, ARTIST), (edge, ARTIST, OTHER), (ARTIST, OTHER, SONG), (OTHER, SONG, edge)]
    assert [np.exp(model.transitions[triple]) for triple in seen] == pytest.approx(
        [10.1 / 10.6] * 4
    )
    assert np.exp(model.transitions[SONG, edge]) == pytest.approx(1 / 6)
    assert model.spans(["a - b"], [""]) == [[Span(0, 1, ARTIST), Span(4, 5, SONG)]]


@pytest.mark.parametrize("length", [1, 2, 4])
def test_the_crf_agrees_with_enumeration(length):
    random = np.random.default_rng(length)
    scores = random.normal(size=(length, N_LABELS))
    transitions = random.normal(size=(crf.N_STATES, N_LABELS + 1))
    uses = {}
    for path in paths(length):
        state, used = 0, np.zeros(transitions.shape)
        for label in path:
            used[state, label] += 1
            if (state := crf.NEXT_STATE[state, label]) < 0:
                break
        else:
            used[state, crf.END] += 1
            uses[path] = used
    totals = [
        scores[range(length), p].sum() + (used * transitions).sum() for p, used in uses.items()
    ]
    chances = softmax(totals)

    best = crf.viterbi(scores, transitions, np.array([0, length]))
    assert tuple(best) == list(uses)[np.argmax(totals)]
    marginals, expected = crf.expected_counts(scores, transitions)
    assert marginals == pytest.approx(np.tensordot(chances, np.eye(N_LABELS)[list(uses)], 1))
    assert expected == pytest.approx(np.tensordot(chances, list(uses.values()), 1))


@given(st.sets(st.integers(0, 2**31 - 1), min_size=1), st.integers(0, 2**31 - 1))
def test_a_lexicon_finds_its_hashes_and_no_others(hashes, other):
    table = np.array(sorted(hashes), np.int32)
    assert [find(table, int(each)) for each in table] == list(range(len(table)))
    assert (find(table, other) == len(table)) == (other not in hashes)


@pytest.mark.parametrize(
    ("title", "channel", "artists", "song"),
    [
        ("Sia - Chandelier (Official Video)", "SiaVEVO", ["Sia"], "Chandelier"),
        ("Jeremih - Planez (Audio) ft. J. Cole", "", ["Jeremih", "J. Cole"], "Planez"),
        ("Ozuna x Omar Courtz - ZIZI", "Ozuna", ["Ozuna", "Omar Courtz"], "ZIZI"),
        ("Simon & Garfunkel - The Boxer", "Simon & Garfunkel", ["Simon & Garfunkel"], "The Boxer"),
        ("Jay-Z - 99 Problems", "", ["Jay-Z"], "99 Problems"),
        ("Someone Like You - Adele (Lyrics)", "7clouds", ["Adele"], "Someone Like You"),
        ("Paper Lanterns - Mira Okonjo", "Mira Okonjo", ["Mira Okonjo"], "Paper Lanterns"),
        ("Wildfires (Live)", "Sault - Topic", ["Sault"], "Wildfires"),
        ("Stay (feat. Mikky Ekko)", "Rihanna - Topic", ["Rihanna", "Mikky Ekko"], "Stay"),
        ("Nocturne - Remastered", "Release - Topic", [], "Nocturne"),
        ("Кино - Группа крови", "Кино", ["Кино"], "Группа крови"),
        ("YOASOBI「アイドル」Official Music Video", "YOASOBI", ["YOASOBI"], "アイドル"),
        ("IVE 'LOVE DIVE' MV", "starshipTV", ["IVE"], "LOVE DIVE"),
        ("عمرو دياب - تملي معاك", "عمرو دياب", ["عمرو دياب"], "تملي معاك"),
        ("", "", [], ""),
    ],
)
def test_titles_are_tagged(title, channel, artists, song):
    assert tag([title], [channel])[0][:2] == (artists, song)


@pytest.mark.parametrize(
    "title",
    [
        "Jane Doe - Bad Romance (Lady Gaga cover)",
        "Bad Romance (Lady Gaga acoustic cover)",
        "Bad Romance - Lady Gaga (cover by Jane Doe)",
    ],
)
def test_a_cover_is_credited_to_its_performer(title):
    assert tag([title], ["Jane Doe"]) == [(["Jane Doe"], "Bad Romance", ["Lady Gaga"])]


@given(st.lists(st.tuples(st.text(max_size=400), st.text(max_size=30)), min_size=1, max_size=4))
def test_any_text_gets_the_same_answer_alone_as_in_a_batch(rows):
    titles, channels = zip(*rows, strict=True)
    for model in map(load_model, ["crf", "hmm"]):
        tags = tag(titles, channels, model)
        assert tags == [tag([title], [channel], model)[0] for title, channel in rows]
        assert all(each.song in title for each, title in zip(tags, titles, strict=True))
    chances = default_classifier().probabilities(titles, channels)
    assert ((chances >= 0) & (chances <= 1)).all()


def test_the_packaged_tagger_reads_real_titles(data):
    table = pd.read_csv(data / "titles.csv.gz", dtype=str, keep_default_na=False)
    tags = tag(table["title"].tolist(), table["channel_title"].tolist())
    right = [
        name_key(found.song) == name_key(song)
        and bool(set(map(name_key, found.artists)) & set(map(name_key, artists.split(";"))))
        for found, artists, song in zip(tags, table["artists"], table["song"], strict=True)
    ]
    assert np.mean(right) >= 0.88


@pytest.mark.parametrize(
    ("title", "channel", "music"),
    [
        ("Mira Okonjo - Paper Lanterns (Official Video)", "Mira Okonjo", True),
        ("Minecraft", "C418 - Topic", True),
        ("I Survived 100 Days in Hardcore Minecraft", "Blocky", False),
        ("How to fix a leaking tap in 5 minutes", "Home Repair", False),
        ("Dune: Part Three | Official Trailer", "Warner Bros.", False),
    ],
)
def test_videos_are_classified(title, channel, music):
    assert (default_classifier().probabilities([title], [channel])[0] > 0.5) == music


@pytest.mark.parametrize(
    "spellings",
    [
        ["Beyoncé", "BEYONCE", "Beyonce\u0301"],
        ["A$AP Rocky", "ASAP Rocky"],
        ["AC/DC", "ACDC", "AC DC"],
        ["The Killers", "Killers"],
        ["Guns N' Roses", "Guns N\u2019 Roses", "guns n roses"],
        ["MØ", "MO"],
    ],
)
def test_spellings_are_joined(spellings):
    assert len(set(map(name_key, spellings))) == 1


def test_different_names_stay_apart():
    names = ["ハハ", "パパ", "दिल", "दाल", "!!!", "???", "The The", "Them"]
    assert len(set(map(name_key, names))) == len(names)


def test_the_rules_label_only_what_they_are_sure_of():
    example = label_title("Halo - Beyoncé ft. Jay-Z (Live)", "beyonceVEVO", "", set())
    assert [(example.title[a:b], kind) for a, b, kind in example.spans] == [
        ("Halo", SONG),
        ("Beyoncé", ARTIST),
        ("Jay-Z", ARTIST),
    ]
    assert label_title("Halo - Beyoncé", "someone", "", set()) is None


def test_models_are_small_and_hold_no_code(tmp_path, monkeypatch):
    assert sum(path.stat().st_size for path in PACKAGED.iterdir()) < 2_000_000
    np.savez(tmp_path / "crf.npz", weights=np.array([print], object))
    monkeypatch.setenv("MUSICGALAXY_MODELS", str(tmp_path))
    with pytest.raises(MusicGalaxyError, match="not a model"):
        load(dict, "crf")


@pytest.mark.parametrize("length", [0, 1_000, None])
def test_a_model_that_is_cut_short_or_of_another_kind_is_refused(length, tmp_path, monkeypatch):
    (tmp_path / "crf.npz").write_bytes((PACKAGED / "hmm.npz").read_bytes()[:length])
    monkeypatch.setenv("MUSICGALAXY_MODELS", str(tmp_path))
    with pytest.raises(MusicGalaxyError, match="not a model"):
        load(crf.ConditionalRandomField, "crf")
