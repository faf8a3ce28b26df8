"""Write a page and its images to a folder."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from extractors.core.errors import GeoError
from geo.files import replacing
from geo.page.figures import render
from geo.page.records import Chart, Page, Table

_FILE_NAME = re.compile(r"\w[\w-]*")
_NUMBER = re.compile(r"[-+−]?\d[\d.,–-]*\s?\S?|[-–]?")
#: By these a later run knows which files in the folder are an earlier report's.
_SIGNATURE = '<meta name="generator" content="blogger-geo">'
_IMAGE = re.compile(rf'<figure data-image="({_FILE_NAME.pattern}\.png)">')
_PAGE = "index.html"


def write_page(page: Page, folder: str | Path) -> Path:
    """Write `index.html` and a PNG for each chart, and return the page's path.

    Everything is rendered before anything is written, so a failure leaves an earlier report as it was.
    """
    charts = [block for section in page.sections for block in section.blocks if isinstance(block, Chart)]
    files = {f"{chart.name}.png": render(chart.figure, "png") for chart in charts}
    if len(files) < len(charts) or not all(_FILE_NAME.fullmatch(chart.name) for chart in charts):
        raise ValueError(f"chart names must be distinct, plain file names: {[chart.name for chart in charts]}")
    files[_PAGE] = _html(page).encode()

    folder = Path(folder).expanduser()
    earlier = check_folder(folder, files)
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with replacing(folder / name) as temporary:
                temporary.write_bytes(content)
        # A figure of other accounts must not be passed on with this report.
        for name in earlier - set(files):
            (folder / name).unlink(missing_ok=True)
    return folder / _PAGE


def check_folder(folder: str | Path, names: Iterable[str] = (_PAGE,)) -> set[str]:
    """The files of an earlier report in the folder. Refuses if writing `names` would replace anything else."""
    folder = Path(folder).expanduser()
    with _explained(folder):
        if folder.is_file() or folder.suffix == ".html":
            raise GeoError(f"{folder}: cannot write the report, which is a folder of files. Name a folder.")
        html = (folder / _PAGE).read_text("utf-8", "replace") if (folder / _PAGE).is_file() else ""
        earlier = {_PAGE, *_IMAGE.findall(html)} if _SIGNATURE in html else set()
        for name in names:
            if name not in earlier and (folder / name).exists():
                raise GeoError(f"{folder / name}: not part of a report, and would be replaced. Name another folder.")
    return earlier


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GeoError(f"{folder}: cannot write the report ({error.strerror}). Name a folder you can write.") from error


def _html(page: Page) -> str:
    environment = Environment(
        loader=PackageLoader("geo.page", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["chart"] = lambda block: isinstance(block, Chart)
    environment.filters["embedded"] = lambda figure: b64encode(render(figure, "svg")).decode()
    environment.filters["alignments"] = _alignments
    return environment.get_template("page.html").render(page=page, signature=_SIGNATURE)


def _alignments(table: Table) -> list[str]:
    """Columns that hold only numbers, ranges or dates are set to the right."""
    return [
        "number" if all(row[at] is None or _NUMBER.fullmatch(str(row[at])) for row in table.rows) else "text"
        for at in range(len(table.columns))
    ]
