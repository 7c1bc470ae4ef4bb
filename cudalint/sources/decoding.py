"""Bytes to text and back, for the encodings that source files come in."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from cudalint.sources.source import SourceError

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SAMPLE_LENGTH = 8192


class Decoded(NamedTuple):
    """`text` is exactly what the file holds after its byte-order mark, line ends included."""

    text: str
    encoding: str
    bom: bytes

    def encode(self, text: str) -> bytes:
        """The bytes of an edited `text`. Whatever was not edited keeps its bytes."""
        return self.bom + text.encode(self.encoding)


def decode(data: bytes) -> str:
    """Text to parse. A lone CR becomes LF, so that every line ends in LF and none moves."""
    text = decode_for_editing(data).text
    return re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text


def decode_for_editing(data: bytes) -> Decoded:
    decoded = _decode_wide(data) or _decode_narrow(data)
    sample = decoded.text[:_SAMPLE_LENGTH]
    controls = len(_CONTROL.findall(sample))
    # Compilers put up with a stray control character; a tenth of random bytes are such.
    if controls > len(sample) / 3 or controls > max(8, len(sample) / 20):
        raise SourceError("it holds binary data, not text")
    return decoded


def _decode_wide(data: bytes) -> Decoded | None:
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            try:
                return Decoded(data[len(mark) :].decode(encoding), encoding, mark)
            except UnicodeDecodeError as error:
                raise SourceError(f"it is not valid {encoding.upper()}: {error.reason}") from None
    if b"\0" in data:
        for _, encoding in _WIDE_MARKS:
            text = _try_decoding(data, encoding)
            # Source is mostly ASCII, and in the wrong width or byte order none of it is.
            if text and len(text.encode("ascii", "ignore")) > len(text) / 3:
                return Decoded(text, encoding, b"")
    return None


def _decode_narrow(data: bytes) -> Decoded:
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    data = data[len(bom) :]
    if (text := _try_decoding(data, "utf-8")) is not None:
        return Decoded(text, "utf-8", bom)
    # Latin-1 accepts anything, but it would take the second byte of a Shift-JIS or GBK
    # character for a backslash, which at the end of a comment swallows the next line.
    best, best_score = Decoded(data.decode("latin-1"), "latin-1", bom), 0.4
    for encoding in ("shift_jis", "cp932", "gb18030"):
        text = _try_decoding(data, encoding)
        if text and (score := _plausibility(text, encoding)) > best_score:
            best, best_score = Decoded(text, encoding, bom), score
    return best


def _try_decoding(data: bytes, encoding: str) -> str | None:
    try:
        text = data.decode(encoding)
        return text if text.encode(encoding) == data else None
    except UnicodeError:
        return None


def _plausibility(text: str, encoding: str) -> float:
    """From 0 to 1, how much the non-ASCII characters look like Chinese or Japanese writing."""
    scores = []
    for run in re.finditer(r"[^\x00-\x7f]+", text):
        follows_letter = text[run.start() - 1 : run.start()].isalpha()
        ends_line = text[run.end() : run.end() + 1] in "\r\n"
        for character in run[0]:
            code = character.encode(encoding)
            if ends_line and code.endswith(b"\\"):
                scores.append(1.0)
            elif len(code) == 1 or (follows_letter and len(run[0]) == 1 and code[1] < 0x80):
                scores.append(0.0)  # An accent or a curly quote inside a Western word.
            elif _is_everyday(code, encoding):
                scores.append(1.0)
            else:
                scores.append(0.5 if len(run[0]) > 1 else 0.0)
    return sum(scores) / max(1, len(scores))


def _is_everyday(code: bytes, encoding: str) -> bool:
    """Both standards put punctuation, kana and the commonest ideographs in their first rows."""
    if encoding == "gb18030":
        return 0xA1 <= code[0] <= 0xD7 and code[1] >= 0xA1
    return code[0] <= 0x98
