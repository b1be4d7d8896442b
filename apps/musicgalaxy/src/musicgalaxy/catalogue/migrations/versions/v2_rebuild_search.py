"""Build the search index again, as the first revision's may hold channels' former names."""

from alembic import op

from musicgalaxy.catalogue import search
from musicgalaxy.catalogue.database import run

revision = "2"
down_revision = "1"

_VIDEOS_AT_ONCE = 50_000


def upgrade() -> None:
    connection = op.get_bind()
    run(connection, "DELETE FROM search")
    videos = run(connection, "SELECT id FROM videos WHERE title NOTNULL").scalars().all()
    for start in range(0, len(videos), _VIDEOS_AT_ONCE):
        search.add(connection, set(videos[start : start + _VIDEOS_AT_ONCE]))
