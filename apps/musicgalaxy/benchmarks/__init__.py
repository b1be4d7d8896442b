"""Measurements behind docs/musicgalaxy.md. Run each from apps/musicgalaxy with ``python -m``."""

import argparse
from pathlib import Path


def data_folder(description: str | None) -> Path:
    """Read the folder of public data from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of videos.csv.gz, vevo and the rest")
    return parser.parse_args().data
