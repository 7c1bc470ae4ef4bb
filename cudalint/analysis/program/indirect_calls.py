"""Does a program get to a launch by a call that was not followed?

    void scale(float *v, int n) { kernel<<<4, 256>>>(v, n); }
    int main() { ...; pool.submit(scale, v, 2000); }

`scale` is then run by itself, with inputs for `v` and `n`. That finds what is wrong for any caller,
but not that 2,000 is too many for the buffer that `main` has allocated.
"""

from __future__ import annotations

from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.launch import Launch, inputs_of
from cudalint.ir.program import Function


def unfollowed_caller(file: FileAnalysis, launch: Launch) -> Function | None:
    """Return the function on the way to the launch that such a call may be of."""
    host, entry, running = launch.host, launch.entry.function, launch.event.running
    sizes = inputs_of([*launch.grid, *launch.block, launch.event.shared_bytes, *launch.arguments])
    unknown = {*sizes, *(it.region for it in launch.global_accesses if it.region.size is None)}
    if not host.is_of_main:
        is_in_a_program = any(it.is_of_main for it in file.host_traces)
        is_indirect = entry is not None and (entry in file.indirect or entry.is_lambda)
        return entry if is_in_a_program and is_indirect and unknown else None
    if not unknown.isdisjoint(host.made_up):
        return next((it for it in running if it.is_lambda), None)
    # Ex) `main` also calls `scale` by its name, and that call alone was run.
    for function in (it for it in running if it in file.indirect):
        is_pointed_at = len(function.params) in host.lost_calls and function in file.graph.addressed
        if (is_pointed_at or function.name in host.called_unseen) and function.params:
            return function
    return None
