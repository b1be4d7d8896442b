"""What a file or the API can say. Times are Unix seconds, and ids are YouTube's."""

from typing import NamedTuple

MUSIC_CATEGORY = "10"


class Channel(NamedTuple):
    """An uploader or a collector. ``key`` is its id, or its name where the source has no id."""

    key: str
    name: str = ""


class Video(NamedTuple):
    """A video's details as of ``seen_at``. ``music`` is None where the source has no category."""

    video: str
    title: str
    channel: Channel | None = None
    music: bool | None = None
    seen_at: int = 0
    published_at: int | None = None
    duration: int | None = None
    embeddable: bool | None = None

    @property
    def channel_name(self) -> str:
        """The channel's name, or "" if it is not known."""
        return self.channel.name if self.channel else ""


class Views(NamedTuple):
    """A video's total views at one time."""

    video: str
    at: int
    total: int


class Link(NamedTuple):
    """A collector has a video in a playlist, a history or a trending list."""

    video: str
    collector: Channel
    at: int | None = None


class Subscription(NamedTuple):
    """A channel for `sync` to follow."""

    channel: Channel


class Skipped(NamedTuple):
    """Something left out, such as an advert. ``what`` names its kind, in the plural."""

    what: str


Record = Video | Views | Link | Subscription | Skipped
