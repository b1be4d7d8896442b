"""The packaged sample."""

from pathlib import Path

from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.importers.files import import_file
from musicgalaxy.scenes.upkeep import update_scenes

SAMPLE = Path(__file__).parent / "sample"


def load_sample(catalogue: Catalogue) -> None:
    """Fill a catalogue with six weeks of trending music, and mark it as the sample."""
    for name in ("videos.csv.gz", "daily-views.csv.gz"):
        import_file(catalogue, SAMPLE / name)
    with catalogue.writing() as connection:
        run(connection, "UPDATE status SET is_sample = true")
    update_scenes(catalogue)
