"""The titles that the taggers learn from: real ones, and real ones with other names put in."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from musicgalaxy.models.labels import ARTIST, SONG, Example, Span
from musicgalaxy.models.tagger import topic_song
from musicgalaxy.names import TOPIC, channel_artist, name_key
from musicgalaxy.training import datasets
from musicgalaxy.training.weak_labels import label_title

_RULE_LABELLED = 45_000
_COPIES_OF_A_COVER = 50
_REPEATS_OF_A_COVER = 10
_REARRANGED = 15_000
_VEVO_WEIGHT = 10
# Ways in which listeners title uploads. The rules cannot label these, as no channel confirms them.
_LAYOUTS = [
    "{artist} {song}",
    "{artist} {song} lyrics",
    "{artist}-{song}",
    "{artist}: {song}",
    "{artist} - {song} - {noise}",
    "{artist} - {song} {noise}",
    "{artist} - {song} {year}",
    "{artist} {song} {noise}",
    "{artist} '{song}' {noise}",
    '{artist} "{song}" {noise}',
    "{track} {artist} - {song}",
    "{track} - {artist} - {song}",
    "{song} - {artist}",
    "{song} - {artist} {year}",
    "{song} - {artist} {noise}",
    "{song} - {artist} ({noise})",
    "{song} ({noise}) - {artist}",
    "{song}-{artist}",
    "{song} {artist}",
    "{song} / {artist}",
    "{song}, {artist}",
    "{song} by {artist}",
    '"{song}" - {artist}',
    "{song} ({artist} cover)",
    "{artist} - {song} ({artist} Cover)",
    "{song} - {artist} (cover by {artist})",
    "{artist} - {song} | Cover by {artist}",
]


def rule_labelled(data: Path) -> list[Example]:
    """Label the music among the trending and Vevo titles, where the rules can."""
    videos = datasets.trending_videos(data).query("music")
    topic = videos["channel_title"].str.endswith(TOPIC)
    artists = {name_key(artist["artist_name"]) for artist in datasets.vevo_artists(data)}
    artists |= {name_key(channel_artist(name)) for name in videos["channel_title"][topic]}
    artists.discard("")

    examples: list[Example | None] = []
    columns = ["title", "channel_title", "channel_id"]
    for title, channel, source in videos.loc[~topic, columns].itertuples(index=False):
        examples.append(label_title(title, channel, source, artists))
    for title, channel, source in videos.loc[topic, columns].itertuples(index=False):
        if artist := channel_artist(channel):
            examples.append(_fill("{artist} - {song}", [artist], topic_song(title), "", source))
    for _, title in datasets.vevo_videos(data):
        artist = title.partition(" - ")[0]
        channel = artist.split(",")[0].replace(" ", "") + "VEVO"
        examples.append(label_title(title, channel, channel, artists, artist_first=True))
    return [example for example in examples if example]


def training_titles(labelled: Sequence[Example], covers: Sequence[Example]) -> list[Example]:
    """Mix titles labelled by rule, labelled covers, and variations of both.

    Parameters
    ----------
    labelled
        From `rule_labelled`.
    covers
        The labelled covers that may be learned from.

    Returns
    -------
    list of Example
    """
    draw = random.Random(0)
    channels = [example.channel for example in labelled]
    # Sources are drawn first, so that no prolific artist fills the variations.
    sources = defaultdict(list)
    for example in labelled:
        if _names(example, ARTIST):
            sources[example.source].append(example)
    # Vevo's names are labelled most surely, so they are drawn more often.
    donors = [
        titles
        for source, titles in sources.items()
        for _ in range(_VEVO_WEIGHT if source.endswith("VEVO") else 1)
    ]
    noise = [
        example.title[example.spans[-1].end :].strip(" ()[]|-")
        for example in labelled
        if example.title[example.spans[-1].end :].count("(") == 1
    ] or ["live"]

    def names() -> tuple[list[str], str, str]:
        donor = draw.choice(draw.choice(donors))
        return _names(donor, ARTIST)[:1], _names(donor, SONG)[0], donor.source

    titles = list(covers) * _REPEATS_OF_A_COVER
    for example in draw.sample(labelled, min(_RULE_LABELLED, len(labelled))):
        # The rules chose titles that name their channel. Many others do not.
        channel = draw.choices([example.channel, draw.choice(channels), ""], [6, 3, 1])[0]
        titles.append(example._replace(channel=channel))
    for cover in list(covers) * _COPIES_OF_A_COVER:
        artists, song, source = names()
        artists += [names()[0][0] for _ in cover.spans]
        titles.append(_fill(_layout(cover), artists, song, "", source))
    for _ in range(min(_REARRANGED, len(labelled))):
        artists, song, source = names()
        layout = draw.choice(_LAYOUTS).format(
            artist="{artist}",
            song="{song}",
            noise=_escape(draw.choice(noise)),
            year=draw.randint(1925, 2025),
            track=f"{draw.randint(1, 20):02}",
        )
        channel = draw.choices([artists[0], draw.choice(channels), ""], [2, 6, 2])[0]
        titles.append(_fill(layout, artists + names()[0], song, channel, source))
    return titles


def _names(example: Example, kind: int) -> list[str]:
    return [example.title[span.start : span.end] for span in example.spans if span.kind == kind]


def _escape(text: str) -> str:
    return text.replace("{", "(").replace("}", ")")


def _layout(example: Example) -> str:
    layout = _escape(example.title)
    for start, end, kind in reversed(example.spans):
        layout = layout[:start] + ("{artist}" if kind == ARTIST else "{song}") + layout[end:]
    return layout


def _fill(layout: str, artists: list[str], song: str, channel: str, source: str) -> Example:
    title, *slots = layout.split("{")
    spans, unused = [], iter(artists)
    for slot in slots:
        field, _, rest = slot.partition("}")
        name, kind = (song, SONG) if field == "song" else (next(unused), ARTIST)
        spans.append(Span(len(title), len(title) + len(name), kind))
        title += name + rest
    return Example(title, channel, spans, source)
