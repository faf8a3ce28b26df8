"""A service's address, and what its operator demands of clients."""

import re
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import urlsplit

from extractors.core.errors import GeoError


@dataclass(frozen=True)
class Policy:
    """The rules of a public server. Gaps are the seconds from the end of one request to the start of the next."""

    name: str
    domains: tuple[str, ...]
    gap: float
    long_job_gap: float
    notice: str


PUBLIC_POLICIES = (
    Policy(
        name="nominatim",
        domains=("openstreetmap.org", "openstreetmap.net", "osm.org"),
        gap=1.0,
        long_job_gap=15.0,
        notice="The public Nominatim server is for small one-off jobs, and you answer for keeping its usage policy: "
        "https://operations.osmfoundation.org/policies/nominatim/ (one machine, one request a second, four a minute "
        "for recurring jobs or after a day). For anything larger, run your own server.",
    ),
    Policy(
        name="wikidata",
        domains=("wikidata.org",),
        gap=0.35,  # below the 200 requests a minute that an identified client is allowed
        long_job_gap=0.35,
        notice="Wikidata's access policy applies: https://www.mediawiki.org/wiki/Wikimedia_APIs/Access_policy",
    ),
)

# Printable ASCII without brackets, so that it stays one comment in one header.
_CONTACT = re.compile(r"(?=[!-'*-~]+\Z)([^@]+@[^@]+\.[^@]+|https?://.+\..+)")


class Endpoint:
    """The URL of a server, checked. `name` is the URL without any password, for messages and the cache."""

    def __init__(self, service: str, url: str, contact: str | None) -> None:
        try:
            parts = urlsplit(url.strip())
            host = (parts.hostname or "").encode("idna").decode().rstrip(".")
            valid = parts.scheme in ("http", "https") and host and parts.port != 0 and not parts.query
        except ValueError:
            valid = False
        if not valid:
            raise GeoError(f"--{service.lower()} takes a URL such as http://localhost:8080 with no query, not {url!r}")

        self.service = service
        self.host, self.scheme, self.netloc, self.path = host, parts.scheme, parts.netloc, parts.path.rstrip("/")
        self.name = f"{self.scheme}://{self.netloc.rpartition('@')[2].lower()}{self.path}"
        self.policy = next((policy for policy in PUBLIC_POLICIES if _within(host, policy.domains)), None)
        if contact and not _CONTACT.fullmatch(contact):
            raise GeoError(f"--contact takes your e-mail address or web page, not {contact!r}")
        if self.policy and not contact:
            raise GeoError(f"{host} must know who is asking: add --contact with your e-mail. {self.policy.notice}")
        operator = f" ({contact})" if contact else ""
        self.user_agent = f"blogger-geo/{version('blogger-geo')}{operator} requests/{version('requests')}"


def _within(host: str, domains: tuple[str, ...]) -> bool:
    return any(f".{host}".endswith(f".{domain}") for domain in domains)
