"""Takes out of a location string what must not be read as a place, and undoes look-alike lettering."""

import polars as pl

_ADDRESS = "[!-~&&[^,;|()]]"
_NETWORKS = "ig|insta|instagram|sc|snap|snapchat|kik|id|line|fb|twitter|tumblr|sms/wa|wa/sms|bbm"
_PRONOUNS = "she|her|hers|he|him|his|they|them|ela|dela|ele|dele|ella|el|elle|il|lui"
_NOT_READ = "(?i)" + "|".join(
    [
        rf"(?:https?://|www\.){_ADDRESS}+",
        rf"{_ADDRESS}+@{_ADDRESS}+\.{_ADDRESS}+",
        rf"{_ADDRESS}+\.(?:(?:net|org|me|ly|co|tv|ee|fm|be|gl)/|com(?-u:\b)){_ADDRESS}*",
        rf"(?-u:\b)(?:{_NETWORKS}) ?: ?{_ADDRESS}+",
        r"@[a-z]*[_0-9][a-z_0-9]*",
        rf"(?-u:\b)(?:{_PRONOUNS})(?: ?/ ?(?:{_PRONOUNS}))+(?-u:\b)",
        # The label that one phone put before coordinates, which is not Utah.
        r"^ ?[uü]t ?:",
    ]
)
# No language mixes these alphabets within a word.
_STRANGE = r"[\p{Greek}\p{Cyrillic}ɑℓ∂∆└$]"
_DISGUISED = rf"[A-Za-z]{_STRANGE}|{_STRANGE}[A-Za-z]|[α-ω][а-џ]|[а-џ][α-ω]"
# A whole word in Cyrillic is meant as such, whatever stray letter stands elsewhere.
_CYRILLIC_WORD = "[А-я]{6}"
_JOINED_CODE = r"(^|[^@\w])([A-Z][a-z]{3,}|in)([A-Z]{2})(?-u:\b)"
_LOOK_ALIKES = str.maketrans(
    "αɑаΑАΔ∆ΛДвВΒßсС¢∂єεеЕΕΣΞғҒƒнНђιіΙкКĸΚℓ└мМΜηиπИΠΝσοоОΟΘΩФρрРΡяЯгѕ$§тτТΤυμνωшхχХуγУ",
    "aaaAAAAAAbBBBcCcdeeeEEEEfFfhHhiiIkKkKlLmMMnnnNNNoooOOOOOppPPrRrsssttTTuuvwwxxXyyY",
)


def tidied(strings: pl.Series) -> list[str | None]:
    """The strings without links, handles and pronouns, with `Brαsil` in plain letters and `MaconGA` in two words."""
    strings = strings.str.replace_all(_NOT_READ, " ").str.replace_all(_JOINED_CODE, "${1}${2} ${3}")
    plain = strings.to_list()
    for row in (strings.str.contains(_DISGUISED) & ~strings.str.contains(_CYRILLIC_WORD)).arg_true():
        plain[row] = plain[row].translate(_LOOK_ALIKES)
    return plain
