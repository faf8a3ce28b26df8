"""Which services a run may ask. Importing this loads no network library."""

from dataclasses import dataclass

from extractors.core.errors import GeoError

PUBLIC_WIKIDATA = "https://www.wikidata.org/w/api.php"
ASK = ("unsure", "all")


@dataclass(frozen=True)
class Services:
    """`nominatim` and `wikidata` are URLs. With neither, the run is offline."""

    nominatim: str | None = None
    wikidata: str | None = None
    contact: str | None = None
    ask: str = "unsure"
    recurring: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.nominatim, str | None):
            raise GeoError("nominatim takes the URL of a server; there is no default one")
        if self.ask not in ASK:
            raise GeoError(f"ask must be {' or '.join(ASK)}, not {self.ask!r}")
        if self.ask == "all" and self.offline:
            raise GeoError("--ask all needs a service to ask; add --nominatim URL or --wikidata")

    @property
    def offline(self) -> bool:
        return self.nominatim is None and self.wikidata is None
