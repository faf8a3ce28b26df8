"""Reading and writing. File formats and export layouts are known here and nowhere else."""

from geo.files.cells import to_countries, to_numbers
from geo.files.headers import find_column
from geo.files.options import KEPT, ReadOptions
from geo.files.output import replacing
from geo.files.reading import account_batches, count_accounts, frame_batches, load_accounts, read_posts
from geo.files.tables import read_table, table_batches
from geo.files.times import to_times
from geo.files.writing import TableWriter, write_table

__all__ = [
    "KEPT",
    "ReadOptions",
    "TableWriter",
    "account_batches",
    "count_accounts",
    "find_column",
    "frame_batches",
    "load_accounts",
    "read_posts",
    "read_table",
    "replacing",
    "table_batches",
    "to_countries",
    "to_numbers",
    "to_times",
    "write_table",
]
