"""Call the operator behind slow work, on the default stream and then on another."""

import sys

import torch
from results import count_wrong, finish


def copy_of_late_ones():
    source, out = torch.zeros(2, 64, dtype=torch.int32, device="cuda")
    torch.cuda.synchronize()
    # It takes enough cycles for whatever doesn't wait to come first.
    torch.cuda._sleep(400_000_000)
    source.fill_(1)
    torch.ops.replay.copy_into(source, out)
    torch.cuda.synchronize()
    return out


torch.ops.load_library(sys.argv[1])
print(f"wrong_on_default_stream={count_wrong(copy_of_late_ones(), 1)}")
with torch.cuda.stream(torch.cuda.Stream()):
    finish(copy_of_late_ones(), meant=1)
