"""The language an account writes in, and the countries where it is written.

Who speaks what where comes from CLDR, so a language needs no training rows; those there are refine it.
Misleads for emigrants, for anyone writing English to a wide audience, and on a word or two.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl
import pycld2

from extractors.base import Examples, Likelihoods, Weighing
from extractors.batch import Batch, Field, among
from extractors.core.arrays import Floats, Ints
from extractors.core.characters import DIGIT
from extractors.core.countries import CODES
from extractors.core.errors import GeoError
from extractors.mix import INSTAGRAM

UNKNOWN = "unknown"
#: More text changes few detections, and detecting is the slowest step of prediction.
_MOST_CHARACTERS = 1_200
#: Another language beside English says more than the English does, from this percentage of the text.
_SECOND_LANGUAGE_FROM = 8
#: Letters needed for a detection to count as sure.
_SURE_FROM = 25
#: CLDR's figures weigh as much as this many training accounts per country.
_PRIOR_ACCOUNTS = 40
#: The share of any country's accounts expected to write English, and to look like any other language.
_ENGLISH_ANYWHERE, _STRAY = 0.2, 0.02
_AS_IN_CLDR = {"iw": "he", "jw": "jv", "tl": "fil", "no": "nb", "zh-Hant": "zh_Hant", "zh-tw": "zh_Hant", "zh-cn": "zh"}
#: Detectors confuse these, so speakers of one count in part for the other.
_ALIKE = (("id", "ms"), ("sr", "hr"), ("hr", "bs"), ("sr", "bs"), ("nb", "nn"), ("nb", "da"), ("cs", "sk"))
_ALIKE_SHARE = 0.2
#: Mentions, hashtags and hosts, which are not prose; then all that is not a letter, since CLD2 refuses controls.
_NOT_PROSE = r"[@#][A-Za-z0-9_.]+|[A-Za-z0-9_\-]+\.[a-z]{2,4}(?-u:\b)|^RT |[\p{C}\p{S}]+"

Detection = tuple[str, bool]


def _cld2(text: str) -> Detection:
    reliable, length, (first, second, _) = pycld2.detect(text, isPlainText=True, bestEffort=True)
    if first[1] == "en" and second[1] != "un" and second[2] >= _SECOND_LANGUAGE_FROM:
        return second[1], second[2] * length >= 100 * 4 * _SURE_FROM
    return first[1], reliable and length >= _SURE_FROM


@cache
def _langdetect_factory() -> Any:
    from langdetect import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)
    return factory


def _langdetect(text: str) -> Detection:
    from langdetect import LangDetectException

    detector = _langdetect_factory().create()
    detector.append(text)
    try:
        return detector.detect(), len(text) >= _SURE_FROM
    except LangDetectException:
        return UNKNOWN, False


DETECTORS: dict[str, Callable[[str], Detection]] = {"pycld2": _cld2, "langdetect": _langdetect}


def _prose(batch: Batch) -> list[str]:
    """Each account's bio and captions as one text; failing those, its comments; and a name in a telling script."""
    text = batch.text
    has_words = np.zeros(len(batch.passage_field), dtype=bool)
    has_words[text.word_string[text.word_kind != DIGIT]] = True
    used = has_words & among(batch.passage_field, Field.BIO, Field.CAPTION)
    silent = np.bincount(batch.passage_account[used], minlength=batch.size) == 0
    used |= has_words & (batch.passage_field == Field.COMMENT) & silent[batch.passage_account]
    foreign = text.word_string[(batch.word_field == Field.NAME) & (text.letters[text.word_start] > ord("z"))]
    used[foreign] |= silent[batch.passage_account[foreign]]
    prose = [""] * batch.size
    for passage, account in zip(np.flatnonzero(used).tolist(), batch.passage_account[used].tolist(), strict=True):
        if len(prose[account]) < _MOST_CHARACTERS:
            prose[account] += text.strings[passage] + " "
    return pl.Series(prose, dtype=pl.String).str.replace_all(_NOT_PROSE, " ").to_list()


class Language(Weighing):
    name = "language"
    title = "language"
    features = ("sure", "unsure", "english")
    trust = MappingProxyType(dict.fromkeys(features, 0.7))

    def __init__(self, detector: str = "pycld2") -> None:
        super().__init__()
        if detector not in DETECTORS:
            raise GeoError(f"no language detector is called {detector!r}; choose {' or '.join(DETECTORS)}")
        self.detector = detector

    @cached_property
    def _position(self) -> dict[str, int]:
        position = {code: at for at, code in enumerate(self.learned["codes"].tolist())}
        return position | {code: position[cldr] for code, cldr in _AS_IN_CLDR.items()}

    def languages(self, batch: Batch) -> tuple[Ints, Ints]:
        """Each account's language as a position in the learned list, 0 being "unknown", and whether it is sure."""
        detections, position = batch.once(_BATCH_DETECTORS[self.detector]), self._position
        language = np.array([position.get(code, 0) for code, _ in detections], dtype=np.int64)
        return language, np.array([sure for _, sure in detections], dtype=np.int64)

    def learn(self, examples: Sequence[Examples]) -> dict[str, np.ndarray]:
        codes, names, expected = _who_writes_what()
        self.learned = {"codes": codes, "names": names}
        counts = np.zeros((2, len(codes), len(CODES)))
        for each in examples:
            language, sure = self.languages(each.batch)
            np.add.at(counts, (sure, language, each.truth), 1)
        counts[:, 0] = 0
        # Wrong detections look alike everywhere: a country is expected to show some of the overall mix.
        overall = (counts.sum(axis=2, keepdims=True) + 0.1) / (counts.sum(axis=(1, 2), keepdims=True) + len(codes))
        stray = np.array([10 * _STRAY, _STRAY])[:, None, None]
        counts += _PRIOR_ACCOUNTS * ((1 - stray) * expected + stray * overall)
        log_ratio = np.log(counts / counts.sum(axis=1, keepdims=True))
        return self.learned | {"log_ratio": log_ratio.astype(np.float16)}

    @cached_property
    def _log_ratio(self) -> Floats:
        return self.learned["log_ratio"].astype(np.float32)

    def weigh(self, batch: Batch) -> Likelihoods:
        language, sure = self.languages(batch)
        account = np.flatnonzero(language)
        language, sure = language[account], sure[account]
        english = language == self._position["en"]
        kinds = np.array([sure & ~english, (1 - sure) & ~english, english], dtype=np.float32)
        return Likelihoods(
            account,
            self._log_ratio[sure, language],
            lambda row, country, ratio: list(kinds[:, row] * ratio),
            lambda row, country: self.learned["names"][language[row]].tolist(),
        )


def _over_batch(detect: Callable[[str], Detection]) -> Callable[[Batch], list[Detection]]:
    return lambda batch: [detect(text) if text else (UNKNOWN, False) for text in _prose(batch)]


_BATCH_DETECTORS = {name: _over_batch(detect) for name, detect in DETECTORS.items()}


def language_background(examples: Sequence[Examples]) -> list[Floats]:
    """For each account, how common its true country is among the accounts that write its language."""
    detected = [code for each in examples for code, _ in each.batch.once(_BATCH_DETECTORS["pycld2"])]
    language = np.unique(detected, return_inverse=True)[1]
    truth = np.concatenate([each.truth for each in examples])
    counts = np.tile(_PRIOR_ACCOUNTS * INSTAGRAM, (int(language.max()) + 1, 1))
    np.add.at(counts, (language, truth), 1)
    background = counts[language, truth] / counts.sum(axis=1)[language]
    return np.split(background, np.cumsum([each.batch.size for each in examples])[:-1])


@cache
def _who_writes_what() -> tuple[np.ndarray, np.ndarray, Floats]:
    """Language codes, their English names, and the share of each country's accounts expected to write each."""
    from babel import Locale
    from babel.languages import get_territory_language_info

    english = Locale("en").languages
    detected = {_AS_IN_CLDR.get(code, code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
    codes = [UNKNOWN, *sorted((detected | set(_AS_IN_CLDR.values())) & set(english))]
    position = {code: at for at, code in enumerate(codes)}
    speakers = np.zeros((len(codes), len(CODES)))
    for country, code in enumerate(CODES):
        for language, facts in get_territory_language_info(code).items():
            at = position.get(language, position.get(language.partition("_")[0], 0))
            # People post in an official language far more than in one they merely know.
            speakers[at, country] += (
                float(facts["population_percent"] or 0) / 100 * (1 if facts["official_status"] else 0.2)
            )
    for one, other in _ALIKE:
        pair = [position[one], position[other]]
        speakers[pair] += _ALIKE_SHARE * speakers[pair[::-1]]
    speakers[0] = 0
    speakers[position["en"]] += _ENGLISH_ANYWHERE
    speakers += 1e-3 * (speakers @ INSTAGRAM)[:, None] + 1e-6
    names = np.array([english.get(code, UNKNOWN) for code in codes])
    return np.array(codes), names, speakers / speakers.sum(axis=0)
