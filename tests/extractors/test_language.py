import pytest

from extractors.core.errors import GeoError
from extractors.language import DETECTORS, Language

SPANISH = "Me encanta cocinar para toda mi familia los domingos por la tarde"


@pytest.mark.parametrize(
    ("bio", "language", "country"),
    [
        ("من عاشق آشپزی و سفر هستم و هر روز عکس می‌گیرم", "Persian", "IR"),
        ("Щодня пишу про книжки, каву та життя у великому місті", "Ukrainian", "UA"),
        ("আমি রান্না করতে আর ছবি তুলতে ভালোবাসি", "Bangla", "BD"),
    ],
)
def test_languages_with_few_training_accounts(rows_of, bio, language, country):
    first, row = next(iter(rows_of("language", bio=bio).items()))
    assert (first, row["quote"]) == (country, language)


def test_a_language_gives_several_countries(rows_of):
    assert {"ES", "MX", "AR", "CO"} <= set(rows_of("language", bio=SPANISH))


@pytest.mark.parametrize("bio", ["🌸✨🌙", "12345", "@demo_one #demo"])
def test_no_prose_is_unknown(rows_of, bio):
    assert rows_of("language", bio=bio) == {}


@pytest.mark.parametrize("detector", DETECTORS)
def test_detectors(detector):
    assert DETECTORS[detector](SPANISH) == ("es", True)
    assert len({DETECTORS[detector]("ola amiga") for _ in range(10)}) == 1


def test_an_unknown_detector_is_refused():
    with pytest.raises(GeoError, match="pycld2 or langdetect"):
        Language("other")
