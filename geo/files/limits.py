"""How much the readers take at once, and how much they take at all. docs/inputs.md states the limits."""

MEGABYTE = 1 << 20

#: A batch is large enough to hide the cost of each call and small enough for the extractors' arrays to stay in cache.
BATCH_ACCOUNTS = 8000
#: In memory, of which about 1.5 MB is text.
BATCH_BYTES = 2_500_000
#: Input parsed at once. With its markup, that is about a batch.
CHUNK_SIZE = 2_400_000

#: The largest real records, pages of X's API and profiles with their posts, are under 1 MB.
MAX_ROW_SIZE = 16 * MEGABYTE
#: Excel's own limit.
MAX_COLUMNS = 16_384
#: The newest posts of an account say where it lives now; scrapers give 12 to 200.
MAX_POSTS = 2000
#: Real exports shrink 3 to 30 times. Any file may unpack to `FREE_UNPACKED` bytes.
MAX_UNPACK_RATIO = 500
FREE_UNPACKED = 64 * MEGABYTE
#: A sheet is held in memory whole.
MAX_SHEET_CELLS = 20_000_000
MAX_WORKBOOK_SIZE = 1024 * MEGABYTE
