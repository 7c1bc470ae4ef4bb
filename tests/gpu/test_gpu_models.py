import csv
from pathlib import Path

import pytest

from cudalint.gpu import stack
from cudalint.gpu.catalogue import find_architecture, find_gpu
from cudalint.gpu.occupancy import best_block_threads, occupancy, residency
from cudalint.gpu.sizes import KIB, MIB


def test_occupancy_matches_the_answers_of_nvidias_calculator():
    with (Path(__file__).parent / "data/occupancy.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 3000
    for row in rows:
        columns = ("block_size", "registers", "static_shared", "dynamic_shared", "optin")
        found = occupancy(find_architecture(row["cc"]), *(int(row[name]) for name in columns))
        answer = (int(row["blocks_per_sm"]), row["limiting_factors"])
        assert (found.blocks_per_sm, "|".join(found.limited_by)) == answer, row


@pytest.mark.parametrize(
    ("arch", "threads", "registers", "shared", "blocks", "limited_by"),
    [
        ("sm_11", 256, 10, 0, 3, ("warps", "registers")),
        ("sm_11", 256, 11, 0, 2, ("registers",)),
        ("sm_11", 513, 1, 0, 0, ("warps",)),
        ("sm_13", 64, 8, 4097, 3, ("shared",)),
        ("sm_20", 256, 20, 0, 6, ("warps", "registers")),
        ("sm_20", 256, 21, 0, 5, ("registers",)),
        ("sm_20", 1024, 33, 0, 0, ("registers",)),
        ("sm_90", 0, None, 0, 0, ("warps",)),
    ],
)
def test_occupancy_outside_the_answer_key(arch, threads, registers, shared, blocks, limited_by):
    found = occupancy(find_architecture(arch), threads, registers, shared)
    assert (found.blocks_per_sm, found.limited_by) == (blocks, limited_by)


def test_residency():
    gpu, bare = find_gpu("gt-650m"), find_gpu("sm_30")
    fit = occupancy(gpu.arch, 256)
    assert residency(gpu, fit, 256, 750, False) == (8, 1.0, ("warps",), 4096, 47, True)
    assert residency(gpu, fit, 256, None, True)[3:] == (4096, None, False)
    assert residency(bare, fit, 256, 750, True)[3:5] == (None, None)
    assert residency(gpu, occupancy(gpu.arch, 2048), 2048, 1, True).waves is None


def test_best_block():
    ampere, ada = find_architecture("sm_80"), find_architecture("sm_89")
    assert best_block_threads(ampere) == 1024
    assert best_block_threads(ada) == 768
    assert best_block_threads(ada, limit=700) == 512
    assert best_block_threads(ampere, registers=128) == 512
    assert best_block_threads(ada, shared_bytes=MIB) == 0


@pytest.mark.parametrize(
    ("frame", "drop"),
    [
        (1024, 0),
        (1104, 20_971_520),
        (4096, 830_472_192),
        (8608, 2_048_917_504),
        (10_008, 2_430_599_168),
        (65_536, 17_439_916_032),
        (160_000, 42_976_935_936),
        (280_000, 75_415_683_072),
        (310_000, 83_527_467_008),
    ],
)
def test_the_drop_in_free_memory_is_what_an_h100_showed(frame, drop):
    assert stack.free_memory_drop_bytes(find_gpu("h100-sxm"), frame) == drop


def test_reservation_and_largest_stack():
    assert stack.reserved_bytes(find_gpu("gt-650m"), 160_000) == 625 * MIB
    assert stack.reserved_bytes(find_gpu("sm_30"), 160_000) is None
    assert stack.largest_stack_bytes(find_gpu("a100-40gb")) == 189 * KIB
    assert 310_000 <= stack.largest_stack_bytes(find_gpu("h100-sxm")) < 320_000
    assert 523_000 <= stack.largest_stack_bytes(find_gpu("sm_90")) < 523_712
    assert stack.frame_ceiling_bytes(find_gpu("9600m-gt")) == 16 * KIB
