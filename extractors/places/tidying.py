"""Takes out of a location string what must not be read as a place, and undoes look-alike lettering."""

import polars as pl

_ADDRESS = "[!-~&&[^,;|()]]"
_NETWORKS = "ig|insta|instagram|sc|snap|snapchat|kik|id|line|fb|twitter|tumblr|sms/wa|wa/sms|bbm"
_NOT_READ = "(?i)" + "|".join(
    [
        rf"(?:https?://|www\.){_ADDRESS}+",
        rf"{_ADDRESS}+@{_ADDRESS}+\.{_ADDRESS}+",
        rf"{_ADDRESS}+\.(?:(?:net|org|me|ly|co|tv|ee|fm|be|gl)/|com(?-u:\b)){_ADDRESS}*",
        rf"(?-u:\b)(?:{_NETWORKS}) ?: ?{_ADDRESS}+",
        r"@[a-z]*[_0-9][a-z_0-9]*",
        # The label that one phone put before coordinates, which is not Utah.
        r"^ ?[uü]t ?:",
    ]
)
# No language mixes these alphabets within a word.
_DISGUISED = r"[A-Za-z][\p{Greek}\p{Cyrillic}ɑℓ∂$]|[\p{Greek}\p{Cyrillic}ɑℓ∂$][A-Za-z]|[α-ω][а-џ]|[а-џ][α-ω]"
_LOOK_ALIKES = str.maketrans(
    "αɑаΑАΔΛДвВΒßсС¢∂єεеЕΕΣΞғҒƒнНђιіΙкКĸΚℓмМΜηиπИΠΝσοоОΟΘΩФρрРΡяЯгѕ$§тτТΤυμνωшхχХуγУ",
    "aaaAAAAAbBBBcCcdeeeEEEEfFfhHhiiIkKkKlmMMnnnNNNoooOOOOOppPPrRrsssttTTuuvwwxxXyyY",
)


def tidied(strings: pl.Series) -> list[str | None]:
    """The strings without links, e-mails and handles, and with `Brαsil` or `Texa$` in plain letters."""
    strings = strings.str.replace_all(_NOT_READ, " ")
    plain = strings.to_list()
    for row in strings.str.contains(_DISGUISED).arg_true():
        plain[row] = plain[row].translate(_LOOK_ALIKES)
    return plain
