"""National domains of sites and e-mail addresses.

Misleads when the site is a sponsor's or a news story's, or the ending was bought for its sound.
"""

from collections.abc import Sequence

from extractors.batch import Field
from extractors.core.countries import POSITION
from extractors.matching import Matching, Reading
from extractors.mix import DATA


def _listed(name: str) -> frozenset[str]:
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


_VANITY = _listed("vanity_domains.txt")
#: Under one of these even a vanity ending is national: nobody buys `com.co` for its sound.
_SECOND_LEVELS = frozenset(["com", "co", "org", "net", "edu", "gov", "gob", "ac"])
_ENDINGS = {code.lower(): code for code in POSITION} | {"uk": "GB", "рф": "RU", "укр": "UA", "scot": "GB", "cat": "ES"}


class Domains(Matching):
    name = "domain"
    title = "web domain"
    pattern = r"(?:[A-Za-z0-9]?@|//)?(?:[A-Za-z0-9а-я\-]{1,63}\.){1,5}[A-Za-zа-я]{2,24}/?"
    fields = (Field.NAME, Field.BIO, Field.URL, Field.EMAIL, Field.CAPTION)
    kinds = ("site", "email", "in_text", "handle")

    def read(self, match: str, field: Field) -> Sequence[Reading]:
        user, at, host = match.strip("/").rpartition("@")
        *_, second, ending = host.lower().split(".")
        if ending not in _ENDINGS or f"{second}.{ending}" in _VANITY:
            return ()
        if ending in _VANITY and (second not in _SECOND_LEVELS or host.count(".") < 2):
            return ()
        if at:
            kind = "email" if user else "handle"
        elif field == Field.URL or "/" in match or host.lower().startswith("www.") or second in _SECOND_LEVELS:
            kind = "site"
        elif len(second) > 2 and host.endswith(ending) and not second.isdigit() and field != Field.EMAIL:
            kind = "in_text"
        else:
            return ()  # a full stop without its space, or initials
        return (Reading(_ENDINGS[ending], 1.0, kind),)
