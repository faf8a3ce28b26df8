"""The project's report page: plain records in, one self-contained offline HTML file out."""

from geo.page.figures import COLOURS, GREY, new_figure
from geo.page.records import Chart, Page, Section, Table
from geo.page.writing import check_folder, write_page

__all__ = ["COLOURS", "GREY", "Chart", "Page", "Section", "Table", "check_folder", "new_figure", "write_page"]
