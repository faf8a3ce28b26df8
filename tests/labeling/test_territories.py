import pytest

from labeling.territories import own_code


@pytest.mark.parametrize(
    ("country", "regions", "point", "code"),
    [
        ("CN", ["CN-MO"], None, "MO"),
        ("CN", ["CN-GD"], (22.35, 114.15), "CN"),
        ("US", ["US-TX", "US"], None, "US"),
        ("US", [], (13.47, 144.75), "GU"),
        ("NL", ["NL"], (12.15, -68.95), "CW"),
        ("FR", [], (46.2, 6.15), "FR"),
        ("FR", [], (0, -30), "FR"),
        ("US", ["US-KY"], None, "US"),
        ("FI", ["FI-01"], None, "AX"),
        ("XK", [], None, "XK"),
        ("ZZ", [], None, None),
    ],
)
def test_own_code(country, regions, point, code):
    assert own_code(country, regions, point) == code
