"""A linear model over words, word pairs and endings, letters of the name, hashtags, mentions, hosts and emoji.

It has a class per country, so it is at its best for the large ones; neighbours share part of their weights.
Misleads when a topic was tied to one country in the training accounts.
"""

from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType

import numpy as np
from scipy import sparse

from extractors.base import Examples, Likelihoods, Weighing
from extractors.batch import Batch, Field, among
from extractors.core.arrays import Bools, Floats, Hashes, HashIndex, Ints, spread
from extractors.core.characters import DIGIT, GAP, LETTER, UNSPACED
from extractors.core.countries import CODES
from extractors.evidence import best_of_runs
from extractors.flags import spell_a_flag
from extractors.mix import DATA, INSTAGRAM
from extractors.phrases import read_list
from extractors.tokens import combine, common_tokens, once_per_account

#: A country with fewer training accounts shares a class with the other small ones of its neighbourhoods.
FEWEST_FOR_A_CLASS = 25
#: How much a neighbourhood's weights count beside a country's own.
_NEIGHBOURS = 0.6
_MOST_TOKENS = 180_000
_EPOCHS, _STEP_ACCOUNTS = 3, 4096
_LEARNING_RATE, _DAMPING = 0.45, 0.2
#: Added to a section's count of tokens, so that one word does not weigh as much as a whole bio.
_SHORT_SECTION = 8
#: Weights are stored as whole numbers of these, in a byte each.
_WEIGHT_STEP = 0.05
_READ = (Field.NAME, Field.BIO, Field.URL, Field.EMAIL, Field.CAPTION)
_NAME, _PROFILE, _POSTS = range(3)
_SECTION = np.array(
    [_NAME if field == Field.NAME else _POSTS if field >= Field.CAPTION else _PROFILE for field in Field]
)
_SECTIONS = 3
_AFFIX, _NAME_GRAM = 3, 4
#: Pairs and affixes are taken from this many words of a passage. The rest of a long caption is mostly hashtags.
_CLOSELY_READ = 30
#: A shorter word, or one of less weight, explains nothing to a reader.
_SHORTEST_QUOTE, _LIGHTEST_QUOTE = 4, 0.5


def _tokens(batch: Batch) -> tuple[Ints, Hashes]:
    """Each token's section (name, rest of the profile or posts, for each account in turn), and the token."""
    text = batch.text
    passage_section = batch.passage_account * _SECTIONS + _SECTION[batch.passage_field]
    section = passage_section.take(text.word_string)
    read = among(batch.word_field, *_READ)
    length = text.word_end - text.word_start
    word = np.flatnonzero(read & ((text.word_kind != DIGIT) | (length <= _AFFIX)))
    closely = read & (np.arange(len(read)) - text.first_word.take(text.word_string) < _CLOSELY_READ)
    pair = np.flatnonzero(closely[1:] & (text.word_string[1:] == text.word_string[:-1]))
    long = np.flatnonzero(closely & (length > _AFFIX + 1) & (text.word_kind == LETTER))
    start, end = text.word_start.take(long), text.word_end.take(long)
    name = np.flatnonzero((batch.word_field == Field.NAME) & (text.word_kind == LETTER))
    in_name, gram = spread(text.word_start[name], np.maximum(length[name] - _NAME_GRAM + 1, 0))
    name_end = text.word_end[name]
    # Emoji, punctuation, accents and the letters of other alphabets are lost in folding, or too rare as whole words.
    marks = (text.codepoints > 0x7F) | ((text.kinds == GAP) & (text.codepoints > ord(" ")))
    sign = np.flatnonzero(marks & (text.kinds != UNSPACED))
    sign = sign[~spell_a_flag(text.codepoints.take(sign))]
    sign_passage = np.repeat(np.arange(len(text.strings)), np.diff(np.searchsorted(sign, text.offsets)))
    sign_read = among(batch.passage_field, *_READ).take(sign_passage)
    groups = [
        (section.take(word), text.word_hashes.take(word)),
        (section.take(pair), combine(1, text.word_hashes.take(pair), text.word_hashes.take(pair + 1))),
        (section.take(long), text.hashes(start, start + _AFFIX + 1) * np.uint64(3)),
        (section.take(long), text.hashes(end - _AFFIX, end) * np.uint64(5)),
        (section[name[in_name]], combine(2, text.hashes(gram, gram + _NAME_GRAM))),
        (section[name], combine(3, text.word_hashes[name])),
        (section[name], combine(4, text.hashes(np.maximum(name_end - _AFFIX, text.word_start[name]), name_end))),
        (passage_section.take(sign_passage[sign_read]), combine(5, text.codepoints.take(sign[sign_read]))),
    ]
    return np.concatenate([rows for rows, _ in groups]), np.concatenate([tokens for _, tokens in groups])


def _design(batch: Batch, index: HashIndex) -> sparse.csr_array:
    """Sections by tokens. Each section has about unit length, so that twenty captions do not drown a bio."""
    section, tokens = _tokens(batch)
    which, column = index.find(tokens)
    bits = len(index).bit_length()
    cells = np.sort(section.take(which) << bits | column)
    cells = cells[np.diff(cells, prepend=-1) != 0]
    starts = np.searchsorted(cells, np.arange(batch.size * _SECTIONS + 1) << bits)
    counts = np.diff(starts)
    values = np.repeat((1 / np.sqrt(counts + _SHORT_SECTION)).astype(np.float32), counts)
    columns = (cells & (2**bits - 1)).astype(np.int32)
    return sparse.csr_array((values, columns, starts.astype(np.int32)), (len(counts), len(index)))


def _by_account(design: sparse.csr_array) -> sparse.csr_array:
    shape = (design.shape[0] // _SECTIONS, design.shape[1])
    return sparse.csr_array((design.data, design.indices, design.indptr[::_SECTIONS]), shape)


def _classes(own: Bools) -> tuple[Ints, Floats]:
    """Each country's class, and the columns of weights by the classes they count for."""
    member = np.array([np.isin(CODES, codes[0].split()) for _, codes in read_list(DATA / "neighbourhoods.txt")])
    identity = np.vstack([np.where(own, np.arange(len(CODES)), -1), member])
    _, first, label = np.unique(identity, axis=1, return_index=True, return_inverse=True)
    columns = np.vstack([np.eye(len(first))[own[first]], _NEIGHBOURS * member[:, first], ~own[first] * _NEIGHBOURS])
    return label, columns.astype(np.float32)


def _distinct_tokens(batch: Batch) -> Hashes:
    section, tokens = _tokens(batch)
    return once_per_account(section // _SECTIONS, tokens)


class Wording(Weighing):
    name = "wording"
    title = "wording"
    features = ("fit", "fit_for", "fit_by_class_size", "fit_by_length", "of_name", "of_profile", "of_posts")
    trust = MappingProxyType({"fit": 0.5})

    def learn(self, examples: Sequence[Examples]) -> dict[str, np.ndarray]:
        vocabulary = common_tokens((each.batch.once(_distinct_tokens) for each in examples), _MOST_TOKENS)
        index = HashIndex(vocabulary)
        design = sparse.vstack([_by_account(_design(each.batch, index)) for each in examples], format="csr")
        truth = np.concatenate([each.truth for each in examples])
        accounts = np.bincount(truth, minlength=len(CODES))
        own = accounts >= FEWEST_FOR_A_CLASS
        label, sharing = _classes(own)
        # Each source's own mix is given, so the weights learn likelihoods. Share weights would only add noise.
        priors = np.log([np.bincount(label, each.drawn_from) for each in examples], dtype=np.float32)
        prior_row = np.repeat(np.arange(len(examples)), [each.batch.size for each in examples])
        weight = np.sqrt([each.weight.mean() for each in examples], dtype=np.float32)[prior_row]
        weights = _descend(design, label[truth], weight / weight.mean(), priors[prior_row], sharing)
        weights -= weights @ np.bincount(label, INSTAGRAM).astype(np.float32)[:, None]
        steps = np.clip(np.rint(weights / _WEIGHT_STEP), -127, 127).astype(np.int8)
        return {"tokens": vocabulary, "weights": steps, "label": label, "accounts": accounts * own}

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.learned["tokens"])

    @cached_property
    def _weights(self) -> Floats:
        return self.learned["weights"] * np.float32(_WEIGHT_STEP)

    def weigh(self, batch: Batch) -> Likelihoods:
        design = _design(batch, self._index)
        known = np.diff(design.indptr[::_SECTIONS])
        account = np.flatnonzero(known)
        label = self.learned["label"]
        sections = (design @ self._weights).reshape(batch.size, _SECTIONS, -1)
        scores = (sections[:, _NAME] + sections[:, _PROFILE] + sections[:, _POSTS])[account]
        class_size = np.log10(self.learned["accounts"] + 1) - 3
        length = np.log(known[account] / 60).clip(-2, 2.5)

        def describe(row: Ints, country: Ints, ratio: Floats) -> list[Floats]:
            parts = sections[account[row], :, label[country]].T
            return [ratio, np.maximum(ratio, 0), ratio * class_size[country], ratio * length[row], *parts]

        def quote(row: Ints, country: Ints) -> list[str]:
            return self._most_telling(batch, account[row], label[country])

        return Likelihoods(account, scores.take(label, axis=1), describe, quote)

    def _most_telling(self, batch: Batch, account: Ints, label: Ints) -> list[str]:
        """For each account, its word with the greatest weight for that class."""
        text = batch.text
        read = np.flatnonzero(among(batch.word_field, *_READ) & (text.word_end - text.word_start >= _SHORTEST_QUOTE))
        which, column = self._index.find(text.word_hashes.take(read))
        word = read.take(which)
        owner = batch.passage_account[text.word_string[word]]
        order = np.argsort(owner, kind="stable")
        counts = np.bincount(owner, minlength=batch.size)
        row, item = spread((np.cumsum(counts) - counts)[account], counts[account])
        weight = self._weights[column[order[item]], label[row]]
        best = best_of_runs(row, weight)
        best = best[weight[best] >= _LIGHTEST_QUOTE]
        word = word[order[item[best]]]
        start, end = np.zeros((2, len(account)), dtype=np.int64)
        start[row[best]], end[row[best]] = text.word_origin[word], text.origin[text.word_end[word] - 1] + 1
        return text.quote(start, end)


def _descend(design: sparse.csr_array, label: Ints, weight: Floats, priors: Floats, sharing: Floats) -> Floats:
    """Softmax regression by AdaGrad, touching only the tokens in each step's accounts."""
    weights = np.zeros((design.shape[1], len(sharing)), dtype=np.float32)
    squares = np.full_like(weights, _DAMPING)
    random = np.random.default_rng(0)
    steps = max(len(label) // _STEP_ACCOUNTS, min(len(label), 20))
    for _ in range(_EPOCHS):
        for rows in np.array_split(random.permutation(len(label)), steps):
            step = design[rows]
            tokens, columns = np.unique(step.indices, return_inverse=True)
            step = sparse.csr_array((step.data, columns, step.indptr), (len(rows), len(tokens)))
            current = weights[tokens]
            scores = step @ current @ sharing + priors[rows]
            error = np.exp(scores - scores.max(axis=1, keepdims=True))
            error /= error.sum(axis=1, keepdims=True)
            error[np.arange(len(rows)), label[rows]] -= 1
            slope = step.T.tocsr() @ (error * weight[rows, None] @ sharing.T)
            spent = squares[tokens]
            spent += slope * slope
            squares[tokens] = spent
            slope /= np.sqrt(spent, out=spent)
            slope *= _LEARNING_RATE
            current -= slope
            weights[tokens] = current
    return weights @ sharing
