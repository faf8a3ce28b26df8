"""An explanation as plain records. Their fields are the keys of `geo explain --json`."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

POPULATION = "population"


@dataclass(frozen=True)
class Candidate:
    country: str
    model_probability: float  # from the signals alone
    probability: float  # after the population, the stated facts and any correction


@dataclass(frozen=True)
class Clue:
    """One row of the evidence table. `time` and `url` are those of the post that the text is in."""

    signal: str
    title: str
    country: str
    strength: float
    matched: str | None
    time: str | None
    url: str | None


@dataclass(frozen=True)
class Contribution:
    """What one signal adds to the log-odds of the explained country against all the others."""

    signal: str
    title: str
    value: float
    present: bool


@dataclass(frozen=True)
class SlotScore:
    """SHAP as the stack gives it: `base` plus the contributions is `raw`. The country of Other is None."""

    country: str | None
    base: float
    contributions: dict[str, float]
    raw: float


@dataclass(frozen=True)
class Shap:
    """`start` plus the contributions is the log-odds of the explained country's `model_probability`."""

    start: float
    contributions: list[Contribution]
    slots: list[SlotScore]


@dataclass(frozen=True)
class Vote:
    signal: str
    title: str
    country: str
    weight: float


@dataclass(frozen=True)
class Adjustment:
    """The population or a stated fact, and where it leaves the explained country."""

    name: str
    title: str
    text: str | None
    countries: list[str]  # that the text names
    value: float  # the change in log-odds
    log_odds: float
    probability: float


@dataclass(frozen=True)
class Correction:
    country: str
    note: str | None


@dataclass(frozen=True, repr=False)
class Explanation:
    """The fields up to `city` are those of `geo predict`. Printing it gives the tables of `geo explain`."""

    account: str | None
    prediction: str | None
    probability: float
    best_guess: str | None
    city: str | None
    threshold: float
    method: str
    #: The country that the figures are about: the best guess, or what it would be without a correction.
    explained: str | None
    candidates: list[Candidate]
    evidence: list[Clue]
    shap: Shap | None
    votes: list[Vote]
    adjustments: list[Adjustment]
    manual: Correction | None

    def anonymous(self) -> Explanation:
        """Countries and figures alone: no id, city, text, date, link or note."""
        return replace(
            self,
            account=None,
            city=None,
            evidence=[replace(clue, matched=None, time=None, url=None) for clue in self.evidence],
            adjustments=[each if each.name == POPULATION else replace(each, text=None) for each in self.adjustments],
            manual=self.manual and replace(self.manual, note=None),
        )

    @property
    def summary(self) -> str:
        """The answer in a sentence or two, or why there is none."""
        from geo.explanations.words import summarise

        return summarise(self)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"summary": self.summary}

    def save_picture(self, path: str | Path) -> None:
        """Draw the waterfall into a .png, .svg or .pdf file."""
        from geo.explanations.waterfall import save_waterfall

        save_waterfall(self, Path(path))

    def __repr__(self) -> str:
        from geo.explanations.terminal import as_text

        return as_text(self)
