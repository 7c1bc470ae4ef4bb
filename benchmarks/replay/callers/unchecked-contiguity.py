"""Call the operator with a dense matrix, and then with its transpose."""

import sys

import torch
from results import count_wrong, finish

torch.ops.load_library(sys.argv[1])
matrix = torch.arange(64, dtype=torch.int32, device="cuda").view(8, 8)
print(f"wrong_when_dense={count_wrong(torch.ops.replay.copy_of(matrix), matrix)}")
finish(torch.ops.replay.copy_of(matrix.T), meant=matrix.T, raw_memory=matrix)
