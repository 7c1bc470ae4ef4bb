"""What a macro's name says that it stands for, as in `MY_SHARED` or `MY_PRAGMA_UNROLL`."""

from __future__ import annotations

import re

from cudalint.regexes import regex


def _word(choices: bytes) -> re.Pattern[bytes]:
    return regex(rb"(?<![a-z])(?:%b)(?![a-z])" % choices, re.IGNORECASE)


HARMLESS = _word(
    rb"restrict|\w*inline\w*|inl|api|abi|(?:dll)?(?:export|import)s?|(?:maybe)?unused|used"
    rb"|noexcept|nothrow|nodiscard|override|final|deprecated|hidden|visib\w+|public|host|call"
    rb"|fallthrough|(?:un)?likely|diag\w*|(?:no)?warn\w*|nolint"
)
BRACKET = _word(rb"begin|end|enter|leave|open|close|start|ns|namespace|push|pop")
PRAGMA = _word(rb"\w*unroll\w*|\w*pragma|ivdep|simd|vectori[sz]e")
KERNEL = _word(rb"global|kernel")
DEVICE = _word(rb"(?:host)?dev(?:ice)?|hd|hdi|dinline|callable|lambda")
LAUNCH_LIMIT = _word(rb"(?:launch)?bounds|cluster|maxnreg|regs?|registers")
ALIGNMENT = _word(rb"align(?:ed|as)?\d*")
_KEYWORDS = {
    _word(rb"shared|smem"): b"__shared__",
    _word(rb"constant"): b"__constant__",
    _word(rb"managed"): b"__managed__",
    _word(rb"constexpr\d*"): b"constexpr",
    _word(rb"const"): b"const",
    _word(rb"volatile"): b"volatile",
    _word(rb"static"): b"static",
    _word(rb"extern"): b"extern",
}
_TELLING = (HARMLESS, BRACKET, PRAGMA, KERNEL, DEVICE, LAUNCH_LIMIT, ALIGNMENT, *_KEYWORDS)


def is_telling(name: bytes) -> bool:
    return any(pattern.search(name) for pattern in _TELLING)


def keywords(name: bytes) -> list[bytes]:
    return [keyword for pattern, keyword in _KEYWORDS.items() if pattern.search(name)]
