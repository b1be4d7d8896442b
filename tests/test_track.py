from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest

import coterie as ct

A, B, C, D, E = (range(start, start + 10) for start in range(0, 50, 10))
BYSTANDERS = [range(start, start + 10) for start in range(50, 90, 10)]
NOON = 1_709_294_400  # on 1 March 2024, in UTC


def stream(*days):
    """Each day's groups are cliques, joined in a chain."""
    rows = []
    for day, groups in enumerate(days):
        pairs = [pair for group in groups for pair in combinations(group, 2)]
        pairs += [(one[0], other[0]) for one, other in pairwise(groups)]
        rows += [(u, v, NOON + 86_400 * day) for u, v in pairs]
    return pd.DataFrame(rows, columns=["source", "target", "time"])


def ids_of(timeline, node):
    return [result.to_dict().get(node) for result in timeline.partitions]


def starts(times, **options):
    frame = pd.DataFrame({"source": 1, "target": 2, "time": times})
    return [start.isoformat() for start in ct.track(frame, **options).windows]


def test_births_deaths_merges_and_splits():
    days = [A, B, C, D], [A, B, C, E], [[*A, *B], C, E], [A, B, C, E]
    days = [[*groups, *BYSTANDERS] for groups in days]
    timeline = ct.track(stream(*days))
    a, b, c, d = (ids_of(timeline, group[0])[0] for group in (A, B, C, D))
    assert timeline.events.assign(window=lambda e: e.window.dt.day).fillna(-1).values.tolist() == [
        [2, "birth", 8, -1, 10],
        [2, "death", d, -1, 10],
        [3, "merge", max(a, b), min(a, b), 10],
        [4, "split", 9, min(a, b), 10],
    ]
    assert ids_of(timeline, C[0]) == [c] * 4
    assert "1 birth, 1 death, 1 merge, 1 split" in timeline.summary()
    assert timeline.to_frame().groupby("window").size().tolist() == [80] * 4


def test_ids_outlast_absence_empty_windows_and_thin_ones():
    pairs = [(node, node + 10) for node in A]
    timeline = ct.track(stream([A, B, C, D], [B, C, D], [], pairs, [A, B, C, D]))
    assert timeline.windows.day.tolist() == [1, 2, 4, 5]
    assert timeline.partitions[-1].to_dict() == timeline.partitions[0].to_dict()
    assert timeline.events.empty


def test_one_stray_member_does_not_hand_over_an_id():
    timeline = ct.track(stream([A, B, C], [[A[0], *D], B, C], [A, B, C, D]))
    first = ids_of(timeline, A[1])[0]
    assert ids_of(timeline, A[1]) == [first, None, first]
    assert ids_of(timeline, D[1]) == [None, 3, 3]


def test_repeated_contacts_count_once_unless_counted():
    events = stream([A, B])
    events = pd.concat([events, events[:1], events[:1]])
    assert not ct.track(events).partitions[0].graph.weighted
    assert ct.track(events, weight="count").partitions[0].graph.adjacency[0, 1] == 3
    assert ct.track(events.assign(weight=2)).partitions[0].graph.adjacency[0, 1] == 6


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        ("6h", ["2024-02-29T18", "2024-03-03T00", "2024-04-01T00"]),
        ("1D", ["2024-02-29T00", "2024-03-03T00", "2024-04-01T00"]),
        ("1W", ["2024-02-26T00", "2024-04-01T00"]),
        ("month", ["2024-02-01T00", "2024-03-01T00", "2024-04-01T00"]),
        ("3M", ["2024-01-01T00", "2024-04-01T00"]),
    ],
)
def test_windows_follow_the_calendar(window, expected):
    times = ["2024-04-01", "2024-02-29 23:59", "2024-03-03T05:00:00"]
    assert [start[:13] for start in starts(times, window=window)] == expected


def test_a_twelve_hour_clock_is_read():
    times = ["3/14/2024 9:05 PM", "3/1/2024 12:10 AM"]
    assert starts(times, window="1h") == ["2024-03-01T00:00:00", "2024-03-14T21:00:00"]


def test_days_follow_the_zone_through_daylight_saving():
    times = pd.to_datetime(["2024-03-30 23:30", "2024-03-31 21:30", "2024-03-31 22:30"], utc=True)
    expected = ["2024-03-31T00:00:00+01:00", "2024-04-01T00:00:00+02:00"]
    local = times.tz_convert("Europe/Paris")
    assert starts(local) == starts(times, tz="Europe/Paris") == expected
    assert starts([time.isoformat() for time in local], tz="Europe/Paris") == expected


@pytest.mark.parametrize(
    ("times", "message", "time_format"),
    [
        (["01/03/2024", "02/03/2024"], "day or the month first", "%d/%m/%Y"),
        ([20240301, 20240302], "a date or Unix seconds", "%Y%m%d"),
        ([NOON * 1000, (NOON + 86_400) * 1000], "not look like Unix seconds", "ms"),
    ],
)
def test_ambiguous_times_need_a_format(times, message, time_format):
    with pytest.raises(ct.CoterieError, match=message):
        starts(times)
    assert [s[:10] for s in starts(times, time_format=time_format)] == ["2024-03-01", "2024-03-02"]


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["2024-03-01", None], {}, "row 1: the time is missing"),
        (["2024-03-01", "soon"], {}, "row 1: the time 'soon' is not a date"),
        (["2024-03-01 10:00", "2024-03-01 10:00Z"], {}, "row 1: .* first with a zone"),
        (["2024-03-01", "now"], {}, "row 1: the time 'now' is not a date"),
        ([1, 2, 3], {}, "not look like Unix seconds"),
        ([NOON], {"window": "1m"}, "window must be"),
        ([NOON], {"tz": "Paris"}, "not a time zone"),
        ([NOON], {"time": "when"}, "no column 'when' for the time"),
    ],
)
def test_bad_input_is_named(times, options, message):
    with pytest.raises(ct.CoterieError, match=message):
        starts(times, **options)


def test_every_kind_of_table_gives_one_timeline(tmp_path):
    events = stream([A, B, C], [A, B, D])
    dated = events.assign(time=pd.to_datetime(events.time, unit="s"))[["time", "source", "target"]]
    events.to_csv(tmp_path / "plain.csv.gz", index=False)
    dated.to_csv(tmp_path / "dated.csv", sep=";", date_format="%d %b %Y")
    dated.to_parquet(tmp_path / "dated.parquet")
    dated.to_excel(tmp_path / "dated.xlsx", index=False)
    expected = ct.track(events).columns()
    timelines = list(
        map(ct.track, [*tmp_path.iterdir(), pl.from_pandas(dated), dated.set_index("time")])
    )
    events.to_csv(tmp_path / "bare.txt", sep=" ", index=False, header=False)
    for timeline in [*timelines, ct.track(tmp_path / "bare.txt", time=3)]:
        np.testing.assert_equal(timeline.columns(), expected)
        assert not timeline.partitions[0].graph.weighted


def test_each_school_class_keeps_an_id_of_its_own_all_week(shared):
    folder = shared / "data" / "graphs"
    members = ct.track(folder / "high-school-stream.edges.csv.gz").to_frame()
    members = members.merge(pd.read_csv(folder / "high-school-stream.labels.csv.gz"))
    usual = members.groupby(["window", "label"]).community.agg(lambda ids: ids.mode()[0]).unstack()
    assert usual.shape == (5, 9)
    assert (usual.nunique() == 1).all()
    assert usual.iloc[0].is_unique
