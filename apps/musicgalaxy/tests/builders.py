"""Rows and servers that several test files need."""

import random
import signal
import subprocess
import sys
from contextlib import contextmanager


def video(id_, title="Sia - Chandelier", channel="Sia", category=10, **more):
    return {
        "video_id": id_,
        "title": title,
        "channel_title": channel,
        "category_id": category,
        **more,
    }


def planted(groups, prefix=""):
    """Links within groups of 8 collectors and 12 owners, named as "a-fan3" and "a-band7"."""
    draw = random.Random(0)
    return [
        video(f"{group}{band}", f"Band {group}{band} - Song", f"{group}-band{band}")
        | {"collector": f"{prefix}{group}-fan{fan}"}
        for group in groups
        for fan in range(8)
        for band in draw.sample(range(12), 9)
    ]


@contextmanager
def serving(*arguments):
    """Run the real server on a free port of loopback, and give its address."""
    command = [sys.executable, "-m", "musicgalaxy", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.send_signal(signal.SIGINT)
