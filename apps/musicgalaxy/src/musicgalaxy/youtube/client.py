"""Requests to the API, within a daily budget and with retries."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.errors import MusicGalaxyError

PAGE_SIZE = 50
_ATTEMPTS = 5
_QUOTA_REASONS = {"quotaExceeded", "dailyLimitExceeded"}
_PASSING_REASONS = {"rateLimitExceeded", "userRateLimitExceeded"}
# The status of a request that got no usable answer.
_NO_ANSWER = 0


class QuotaSpent(Exception):
    """No more requests may be made today."""


class ApiError(MusicGalaxyError):
    """The API refused a request, or did not answer."""

    def __init__(self, message: str, status: int = _NO_ANSWER, reason: str = "") -> None:
        super().__init__(message)
        self.status, self.reason = status, reason

    @property
    def may_pass(self) -> bool:
        """Whether the same request could succeed in a moment."""
        return (
            self.status in (_NO_ANSWER, 429)
            or self.status >= 500
            or self.reason in _PASSING_REASONS
        )


class Client:
    """The API's ``list`` methods, which cost one unit of quota each.

    Parameters
    ----------
    catalogue
        Where the units spent are counted, so that the budget holds across runs.
    key
        The API key. It travels in a header, so it is in no address that could be logged.
    url
        The API's root.
    budget
        The most units to spend in one of YouTube's days.
    clock
        Gives the Unix time.
    """

    def __init__(
        self, catalogue: Catalogue, key: str, url: str, budget: int, clock: Callable[[], float]
    ) -> None:
        if not re.fullmatch("[!-~]+", key):
            raise MusicGalaxyError("set YOUTUBE_API_KEY to your key for the YouTube Data API")
        self._catalogue, self._key, self._budget, self._clock = catalogue, key, budget, clock
        try:
            self._http = httpx.Client(base_url=url, headers={"X-Goog-Api-Key": key}, timeout=30)
        except httpx.InvalidURL as error:
            raise MusicGalaxyError(self._redact(f"--api-url is no address: {error}")) from None
        self.retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, ApiError) and error.may_pass),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_random_exponential(min=0.5, max=30),
            reraise=True,
        )
        self.requests = 0

    def now(self) -> int:
        """Give the Unix time."""
        return int(self._clock())

    def close(self) -> None:
        """Close the connections."""
        self._http.close()

    def list(self, resource: str, **parameters: str | int | None) -> dict[str, Any]:
        """Fetch one page of a resource. Parameters that are None are left out."""
        given = {name: value for name, value in parameters.items() if value is not None}
        return self.retrying(self._request, resource, given)

    def _request(self, resource: str, parameters: dict[str, str | int]) -> dict[str, Any]:
        self._charge()
        try:
            response = self._http.get(f"youtube/v3/{resource}", params=parameters)
            body = response.json() if "json" in response.headers.get("content-type", "") else {}
        except (httpx.HTTPError, ValueError) as error:
            raise ApiError(self._redact(f"YouTube's API did not answer: {error}")) from None
        if response.is_success:
            # Taken for an empty page, a proxy's answer would mark every video as deleted.
            if not isinstance(body, dict) or "kind" not in body:
                raise ApiError("the answer did not come from YouTube's API")
            return body
        fault = body.get("error") if isinstance(body, dict) else None
        fault = fault if isinstance(fault, dict) else {}
        reason = (fault.get("errors") or [{}])[0].get("reason", "")
        if reason in _QUOTA_REASONS:
            raise QuotaSpent
        message = (
            f"YouTube's API answered {response.status_code} {reason}: {fault.get('message', '')}"
        )
        raise ApiError(self._redact(message.rstrip(": ")), response.status_code, reason)

    def _redact(self, message: str) -> str:
        return message.replace(self._key, "[key]")

    def _charge(self) -> None:
        """Count a unit before it is spent, as a request that fails costs one too."""
        day = datetime.fromtimestamp(self.now(), ZoneInfo("America/Los_Angeles")).date().isoformat()
        with self._catalogue.writing() as connection:
            used = run(
                connection,
                """INSERT INTO quota VALUES (:day, 1)
                ON CONFLICT DO UPDATE SET used = used + 1 RETURNING used""",
                day=day,
            ).scalar_one()
            if used > self._budget:
                raise QuotaSpent
        self.requests += 1
