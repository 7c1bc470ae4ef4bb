"""Grids that are rounded up over a buffer from outside, so that only they tell where it ends.

Nothing but the guard is ever wrong. The sizes are inputs: a grid from constants tells no end.
"""

from generated.program import assemble, block, kernel, launch


def _from_outside(choose, body, grid, threads, names, unit):
    return assemble(
        kernel(names, *body, pointers="float *out, float *spare"),
        launch(grid, threads, "out", "spare", *names),
        choose.inputs(names, unit),
        allocates=False,
        count=" * ".join(names),
        axes=tuple(names) if len(names) > 1 else (),
        first=None,
        grid_states_extent=True,
    )


def _use(choose, index):
    return choose.any((choose.store(index), f"spare[{index}] = out[{index}];"))


def surplus_in_a_line(choose):
    choose.slips = 0.6
    threads, use = choose.any((32, 48, 64)), _use(choose, "i")
    right = (
        block("if (i < n)", use),
        [*block("if (i >= n)", "return;"), use],
        block("if (threadIdx.x + blockIdx.x * blockDim.x < n)", use),
        ["float value = out[min(i, n - 1)];", *block("if (i < n)", "spare[i] = value;")],
    )
    wrong = (
        [use],
        [use],
        block("if (i > 0)", use),
        ["float value = out[i];", *block("if (i < n)", "spare[i] = value;")],
        [*block("if (i < n)", "spare[i] = 1;"), choose.store("i")],
    )
    body = [f"int i = {choose.right_index('x', threads)};", choose.mostly(right, *wrong)]
    return _from_outside(choose, body, choose.rounded_up("n", threads), threads, "n", threads)


def surplus_in_a_round(choose):
    """Each thread takes several elements, side by side or a block apart."""
    choose.slips = 0.6
    threads, items, use = choose.any((32, 64)), choose.any((2, 3)), _use(choose, "i")
    per = threads * items
    first, step, grid = choose.any(
        (
            (f"({choose.right_index('x', threads)}) * {items}", 1, choose.rounded_up("n", per)),
            (f"blockIdx.x * {per} + threadIdx.x", threads, f"(n + {per - 1}) / {per}"),
        )
    )
    guarded = choose.mostly([block("if (i < n)", use)], [use])
    loop = block(f"for (int k = 0; k < {items}; k += 1)", f"int i = first + k * {step};", guarded)
    body = [f"int first = {first};", loop]
    return _from_outside(choose, body, grid, threads, "n", per)


def surplus_in_a_plane(choose):
    choose.slips = 0.6
    shape, use = choose.any(((8, 4), (8, 8), (4, 8))), _use(choose, "y * w + x")
    right = (block("if (x < w && y < h)", use), [*block("if (x >= w || y >= h)", "return;"), use])
    wrong = ([use], block("if (x < w)", use), block("if (y < h)", use))
    axes = list(zip("xy", "wh", shape, strict=True))
    body = [
        *(f"int {axis} = {choose.right_index(axis, per)};" for axis, _, per in axes),
        choose.mostly(right, *wrong),
    ]
    grid = ", ".join(choose.rounded_up(name, per) for _, name, per in axes)
    return _from_outside(choose, body, f"dim3({grid})", f"dim3{shape}", "wh", max(shape))


SHAPES = (surplus_in_a_line, surplus_in_a_round, surplus_in_a_plane)
