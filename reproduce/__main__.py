"""python -m reproduce [TOPIC ...]"""

import argparse
import os
from pathlib import Path

from reproduce import block_models, clubs, memberships, noise, points
from reproduce.study import MissingDataError, Study

# Each topic lists functions that take a Study and return a Table.
TOPICS = {
    "clubs": clubs.TABLES,
    "memberships": memberships.TABLES,
    "block-models": block_models.TABLES,
    "noise": noise.TABLES,
    "points": points.TABLES,
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "reproduce", description="Print the papers' tables beside Coterie's results, as Markdown."
    )
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(TOPICS)}")
    parser.add_argument("--draws", type=int, help="random graphs for every mean")
    options = parser.parse_args(arguments)
    if unknown := [topic for topic in options.topics if topic not in TOPICS]:
        parser.error(f"no topic is named {unknown[0]!r}: choose from {', '.join(TOPICS)}")
    if options.draws is not None and options.draws < 2:
        parser.error("a standard error needs at least 2 draws")
    shared = Path(os.environ.get("COTERIE_SHARED", Path(__file__).parents[2] / "shared"))
    study = Study(shared, options.draws)
    for topic in options.topics or TOPICS:
        for make_table in TOPICS[topic]:
            try:
                print(make_table(study).markdown(), flush=True)
            except MissingDataError as error:
                print(f"Skipped {make_table.__name__.replace('_', ' ')}: {error}\n", flush=True)


if __name__ == "__main__":
    main()
