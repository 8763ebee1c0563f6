"""The definitions of matching and mining, written the slow and obvious way, and small worlds to try them on."""

from itertools import combinations, pairwise, product

from hypothesis import strategies as st

STOP_WORDS = {"the", "of"}
# Two of English's own, and a project's phrases, which overlap with each other.
EXTRA_CONSTRUCTS = ("pear plum", "plum not")
CONSTRUCTS = [("not",), ("if",), ("pear", "plum"), ("plum", "not")]

words = st.sampled_from(["apple", "apple", "fig", "fig", "pear", "plum", "the", "the", "of", "not", "if"])
sentences = st.lists(words, min_size=1, max_size=7).map(tuple)
patterns = st.lists(st.lists(words, min_size=1, max_size=2).map(tuple), min_size=1, max_size=3).map(tuple)


@st.composite
def documents(draw):
    """Texts as lists of sentences, some of which recur."""
    recurring = st.sampled_from(draw(st.lists(sentences, min_size=1, max_size=3)))
    return draw(st.lists(st.lists(sentences | recurring, max_size=3), min_size=1, max_size=12))


def write(document):
    return ". ".join(" ".join(sentence) for sentence in document)


def write_pattern(pattern):
    return " ... ".join(" ".join(phrase) for phrase in pattern)


def occurs(pattern, sentence):
    if not pattern:
        return True
    size = len(pattern[0])
    return any(
        sentence[at : at + size] == pattern[0] and occurs(pattern[1:], sentence[at + size :])
        for at in range(len(sentence))
    )


def matches(pattern, sentence):
    return occurs(pattern, sentence) and all(
        any(occurs((construct,), phrase) for phrase in pattern)
        for construct in CONSTRUCTS
        if occurs((construct,), sentence)
    )


def patterns_in(sentence, max_gaps, max_words):
    for size in range(1, max_words + 1):
        for places in combinations(range(len(sentence)), size):
            # Between neighbours a gap is optional, since it may be empty.
            choices = [(False, True) if right == left + 1 else (True,) for left, right in pairwise(places)]
            for gaps in product(*choices):
                if sum(gaps) <= max_gaps:
                    phrases = [[sentence[places[0]]]]
                    for place, gap in zip(places[1:], gaps, strict=True):
                        phrases += [[]] * gap
                        phrases[-1].append(sentence[place])
                    yield tuple(map(tuple, phrases))


def mine(documents, weights, k, alpha, max_gaps, max_words, per_label, min_freq):
    """(text, label, freq, counts) of each pattern to report. `weights` has a row per text."""
    matching = {}
    for row, document in enumerate(documents):
        for place, sentence in enumerate(document):
            for pattern in patterns_in(sentence, max_gaps, max_words):
                if matches(pattern, sentence):
                    matching.setdefault(pattern, set()).add((row, place))

    def specific_first(pattern):
        return -sum(map(len, pattern)), len(pattern), write_pattern(pattern).split()

    by_sentences = {}
    for pattern in sorted(matching, key=specific_first):
        is_stop = [word in STOP_WORDS for phrase in pattern for word in phrase]
        if 2 * sum(is_stop) <= len(is_stop):
            by_sentences.setdefault(frozenset(matching[pattern]), pattern)

    found = []
    for places, pattern in by_sentences.items():
        rows = {row for row, _ in places}
        counts = [sum(weights[row][label] for row in rows) for label in range(len(weights[0]))]
        if len(rows) >= min_freq and max(counts) / len(rows) > alpha:
            nonzero = {label: count for label, count in enumerate(counts) if count}
            found.append((write_pattern(pattern), counts.index(max(counts)), len(rows), nonzero))
    found.sort(key=lambda entry: -entry[2])
    if not per_label:
        return found[:k]
    return [entry for at, entry in enumerate(found) if sum(other[1] == entry[1] for other in found[:at]) < k]
