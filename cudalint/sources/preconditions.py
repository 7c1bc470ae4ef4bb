"""Sentences in comments and messages that ask for a round size, as "n must be a multiple of 4"."""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources.scanning import IDENTIFIER

ROUND_SIZE = regex(rb"(?:[Mm]ultiples? of|[Dd]ivisible by)[ \t]+(\d{1,9}\b(?![ \t]*[*^]))?")
_DEMAND = regex(rb"(?i)\b(?:must|should|ha(?:s|ve) to|needs? to|assum\w+|requires?|expects?)\b")
# Ex) "need not be", "works even if n is not"
_DENIAL = regex(rb"(?i)\b(?:not?|never|even|if|unless|without)\b|n't")
_LONGEST_SENTENCE = 200


class Multiple(NamedTuple):
    """`names` are the words before the demand. The `unit` is None if it is no plain number."""

    names: frozenset[str]
    unit: int | None


def stated_multiples(text: bytes) -> Iterator[Multiple]:
    for phrase in ROUND_SIZE.finditer(text):
        before = text[max(phrase.start() - _LONGEST_SENTENCE, 0) : phrase.start()]
        sentence = before.rpartition(b"\n")[2].rpartition(b". ")[2]
        if _DEMAND.search(sentence) and not _DENIAL.search(sentence):
            names = frozenset(it.decode() for it in IDENTIFIER.findall(sentence))
            yield Multiple(names, int(phrase[1]) if phrase[1] else None)
