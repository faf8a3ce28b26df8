import re
from base64 import b64decode

import pytest

from extractors.core.errors import GeoError
from geo.page import Chart, Page, Section, Table, new_figure, write_page

MARKUP = "<b>Tom & Jerry</b>"
PRICE = r"from $5 to \oops{ $9 東京"


def page_with(*blocks):
    return Page(MARKUP, MARKUP, [Section(MARKUP, MARKUP, blocks)])


def chart(name="bars"):
    figure, axes = new_figure(1.5)
    axes.barh([PRICE, "other"], [10, 2000])
    axes.set_xscale("log")
    return Chart(name, figure, MARKUP)


@pytest.mark.filterwarnings("error")
def test_text_stays_text_and_the_page_stands_alone(tmp_path):
    table = Table([MARKUP, "share"], [[MARKUP, "12.5%"], [None, None]], MARKUP)
    html = write_page(page_with(chart(), table, MARKUP), tmp_path / "report").read_text(encoding="utf-8")

    assert "<b>" not in html
    assert "&lt;b&gt;Tom &amp; Jerry" in html
    assert "None" not in html.split("<table>")[1]
    assert '<th class="number">share' in html
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', html))
    drawing = b64decode(re.search(r'base64,([^"]*)', html)[1]).decode()
    assert PRICE in drawing
    assert ">1,000<" in drawing
    assert (tmp_path / "report" / "bars.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("names", [["../up"], ["twin", "twin"]])
def test_a_failure_leaves_the_earlier_report(tmp_path, names):
    before = write_page(page_with("first"), tmp_path).read_bytes()
    with pytest.raises(ValueError, match="chart names"):
        write_page(page_with(*map(chart, names)), tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_file_in_the_folders_place_is_named(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(GeoError, match="taken: cannot write the report"):
        write_page(page_with(), tmp_path / "taken")
