"""The state behind each territory that has a code of its own, which people often write after its name."""

import csv
from pathlib import Path

import numpy as np

from extractors.core.countries import NOWHERE, POSITION

#: For each country, the state whose name may follow it in an address; `NOWHERE` for most.
STATE = np.full(NOWHERE, NOWHERE)
for _row in csv.DictReader(Path(__file__).with_name("territories.csv").read_text(encoding="utf-8").splitlines()):
    STATE[POSITION[_row["territory"]]] = POSITION[_row["state"]]
