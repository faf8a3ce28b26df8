"""The few facts we need from a Wikidata entity. Only these are cached: a country's entity runs to megabytes."""

from typing import Any, TypedDict

from extractors.core.countries import POSITION
from labeling.territories import OTHER_CODES

_INSTANCE_OF, _COUNTRY, _LIES_IN, _END_TIME = "P31", "P17", "P131", "P582"
_COUNTRY_CODE, _SUBDIVISION_CODE, _COORDINATES, _POPULATION = "P297", "P300", "P625", "P1082"
_DISAMBIGUATION_PAGE = "Q4167410"


class Item(TypedDict):
    code: str | None  # its own country code, if it is a country or territory
    countries: list[str]  # item ids
    lies_in: list[str]  # item ids
    subdivisions: list[str]  # its ISO 3166-2 codes
    point: list[float] | None
    population: float
    is_disambiguation: bool


def summarise(entity: dict[str, Any]) -> Item:
    """The facts in one entry of a `wbgetentities` reply. A missing item has none."""
    claims = entity.get("claims") or {}
    codes = [code for code in _current(claims, _COUNTRY_CODE) if code in POSITION]
    points = [[value["latitude"], value["longitude"]] for value in _current(claims, _COORDINATES)]
    return Item(
        code=OTHER_CODES.get(entity["id"]) or next(iter(codes), None),
        countries=[value["id"] for value in _current(claims, _COUNTRY)],
        lies_in=[value["id"] for value in _current(claims, _LIES_IN)],
        subdivisions=_current(claims, _SUBDIVISION_CODE),
        point=next(iter(points), None),
        population=max((float(value["amount"]) for value in _current(claims, _POPULATION)), default=0.0),
        is_disambiguation=any(value["id"] == _DISAMBIGUATION_PAGE for value in _current(claims, _INSTANCE_OF)),
    )


def _current(claims: dict[str, Any], prop: str) -> list[Any]:
    """The values of the statements that still hold: the preferred ones, if there are any."""
    holding = [
        statement
        for statement in claims.get(prop, ())
        if statement.get("rank") != "deprecated" and not _has_ended(statement)
    ]
    best = [statement for statement in holding if statement.get("rank") == "preferred"] or holding
    values = [statement["mainsnak"]["datavalue"]["value"] for statement in best if "datavalue" in statement["mainsnak"]]
    return [_with_id(value) for value in values]


def _has_ended(statement: dict[str, Any]) -> bool:
    # An end time of "no value" says that it has not.
    return any(end.get("snaktype") != "novalue" for end in statement.get("qualifiers", {}).get(_END_TIME, ()))


def _with_id(value: Any) -> Any:
    """An item may be given by its number alone."""
    return {"id": f"Q{value['numeric-id']}"} if isinstance(value, dict) and "numeric-id" in value else value
