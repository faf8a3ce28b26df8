"""Phone numbers in text, the `phone` column and wa.me links: international ones, and mobiles written locally.

Misleads when the number is an agent's abroad, or a long order number happens to fit a country's mobiles.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import phonenumbers

from extractors.batch import Field
from extractors.core.countries import CODES, POSITION
from extractors.matching import Matching, Reading
from extractors.mix import INSTAGRAM

_SHORTEST, _LONGEST = 8, 15
_SHORTEST_LOCAL, _LONGEST_LOCAL = 9, 12
#: A local number is tried against the numbering plans of this many of the largest countries.
_LOCAL_PLANS = 60
#: A country that takes less of a local number's likelihood is not worth a row.
_SMALLEST_SHARE = 0.05
#: Where mobiles are usually written without the national prefix.
_NO_PREFIX = frozenset(["IN", "US", "CA", "BR", "MX", "CO", "PE", "AR", "CN", "PL"])
_DATE_OR_AMOUNT = re.compile(
    r"\d{4}[-. ]+\d\d?[-. ]+\d\d?\b|\d\d?[-. ]+\d\d?[-. ]+(?:19|20)\d\d\b|\d{1,3}(?:[. ]000)+$|\d+\.\d+$"
    r"|\d\d?[. ]\d\d ?- ?\d\d?[. ]\d\d$"
)
_GROUPED_3_3_4, _GROUPS_3_3_4 = re.compile(r"\(?[1-9]\d\d\)?[-. ]*\b\d{3}[-. ]\d{4}"), ("US", "CA", "MX", "CO")
_NOT_DIGIT = re.compile(r"\D")


class Phones(Matching):
    name = "phone"
    title = "phone code"
    # The optional letters and slash take in what makes the digits an id or part of a link, for `read` to refuse.
    pattern = (
        r"(?:wa\.me/\+?|phone=(?:%2B|\+)?|\(?[+＋] ?\(?|\(|[/=#_][A-Za-z]*)?[0-9](?:[ .\-()\xa0–]{0,3}[0-9]){7,24}"
    )
    fields = (Field.NAME, Field.BIO, Field.URL, Field.PHONE, Field.CAPTION)
    kinds = ("international", "local")

    def read(self, match: str, field: Field) -> Sequence[Reading]:
        digits = _NOT_DIGIT.sub("", match.replace("%2B", "").replace("(0)", ""))
        if "+" in match or "＋" in match or match.startswith(("wa.me", "phone=")):
            return _international(digits)
        if match[0] in "/=#_" or _DATE_OR_AMOUNT.match(match):
            return ()
        if digits.startswith("00"):
            return _international(digits[2:])
        # Spreadsheets drop the plus sign from a phone column.
        return _local(digits, _GROUPED_3_3_4.fullmatch(match) is not None) or (
            _international(digits) if field == Field.PHONE else ()
        )


def _international(digits: str) -> Sequence[Reading]:
    """Whatever follows a number may have been taken in with it, so shorter readings are tried too."""
    for length in range(min(len(digits), _LONGEST), _SHORTEST - 1, -1):
        try:
            number = phonenumbers.parse("+" + digits[:length])
        except phonenumbers.NumberParseException:
            return ()
        if phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE:
            region = phonenumbers.region_code_for_number(number)
            if region is not None and region in POSITION:
                return (Reading(region, 1.0, "international"),)
    return ()


@cache
def _mobile_plans() -> list[tuple[str, re.Pattern[str], float]]:
    """Each plan's weight is the root of its country's size, so that a smaller country's reading is kept."""
    plans = []
    for position in np.argsort(-INSTAGRAM, kind="stable")[:_LOCAL_PLANS]:
        code = CODES[position]
        plan = phonenumbers.PhoneMetadata.metadata_for_region(code)
        assert plan is not None and plan.mobile is not None
        prefix = f"(?:{plan.national_prefix or ''}){'?' if code in _NO_PREFIX else ''}"
        plans.append(
            (code, re.compile(f"{prefix}(?:{plan.mobile.national_number_pattern})"), INSTAGRAM[position] ** 0.5)
        )
    return plans


def _local(digits: str, grouped: bool) -> Sequence[Reading]:
    if not _SHORTEST_LOCAL <= len(digits) <= _LONGEST_LOCAL:
        return ()
    fits = [(code, users) for code, plan, users in _mobile_plans() if plan.fullmatch(digits)]
    fits = [(code, users) for code, users in fits if not grouped or code in _GROUPS_3_3_4] or fits
    total = sum(users for _, users in fits)
    return [Reading(code, users / total, "local") for code, users in fits if users >= _SMALLEST_SHARE * total]
