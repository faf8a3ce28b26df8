import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractors.core.arrays import HashIndex
from extractors.core.text import Text


def words(string):
    text = Text([string])
    return ["".join(map(chr, text.letters[a:b])) for a, b in zip(text.word_start, text.word_end, strict=True)]


@pytest.mark.parametrize(
    ("string", "expected"),
    [
        ("São Paulo", ["sao", "paulo"]),
        ("Sa\u0303o-PAULO!", ["sao", "paulo"]),
        ("𝐁𝐞𝐫𝐥𝐢𝐧 ʟᴏɴᴅᴏɴ 🅿🅰🆁🅸🆂", ["berlin", "london", "paris"]),
        ("İSTANBUL Łódź Gießen", ["istanbul", "lodz", "giessen"]),
        ("nyc2019", ["nyc", "2019"]),
        ("東京Tokyo", ["東", "京", "tokyo"]),
        ("मुंबई", ["मुंबई"]),
        ("🇩🇪 ❤️", []),
    ],
)
def test_words_are_folded(string, expected):
    assert words(string) == expected


def test_hash_ignores_what_lies_between_words():
    first, second, third, other, empty = Text(["New York", "#newyork", "NEW-YORK", "Newark", None]).string_hashes()
    assert first == second == third != other
    assert empty == 0


@settings(derandomize=True, max_examples=60, database=None)
@given(st.lists(st.text(), max_size=5))
def test_a_string_reads_the_same_in_any_batch(strings):
    assert Text(strings).string_hashes().tolist() == [Text([string]).string_hashes()[0] for string in strings]


def test_index_finds_exactly_its_keys():
    hashes = np.random.default_rng(0).integers(0, 2**64, 2000, dtype=np.uint64)
    index = HashIndex(np.sort(hashes[::2]))
    found, position = index.find(hashes)
    assert found.tolist() == list(range(0, 2000, 2))
    assert (index.keys[position] == hashes[found]).all()
