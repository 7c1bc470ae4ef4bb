"""A worker recalls what it has solved for other files, and that never changes a result."""

from pathlib import Path

import pytest
from seeds import chances

import cudalint

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("*/*.cu"))


def result_of(path, **options):
    result = cudalint.check(path, isolated=True, no_cache=True, strict=True, jobs=1, **options)
    assert not result.failed
    return result.findings, result.coverage.unchecked


@pytest.mark.parametrize("chance", chances("warm workers", 2))
def test_a_file_gives_the_same_after_any_others(chance, write):
    """Each file is a project of its own, so that none is taken for another's caller."""
    paths = []
    for fixture in chance.sample(FIXTURES, 5):
        write(f"{fixture.stem}/.git/HEAD", "")
        paths.append(write(f"{fixture.stem}/{fixture.name}", fixture.read_text(encoding="utf-8")))
    alone = {path: result_of(path) for path in paths}
    assert any(findings for findings, _ in alone.values())
    with cudalint.Workers() as workers:
        for path in chance.sample(paths * 2, 10):
            assert result_of(path, workers=workers) == alone[path]
