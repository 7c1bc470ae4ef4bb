"""A `cudalint: ignore` comment that hides nothing.

## What is flagged

A suppression that names no rule, names one that does not exist, or names one that has nothing to
report there. A comment is judged only if its rule ran, its file was analysed, and it lies outside
any `#if` but an include guard.

## What goes wrong

The fault that the comment excused is gone, or the comment is misplaced. Either way it would hide
the next real finding on that line.

## Example

```cuda
__global__ void clear(float *data) { data[threadIdx.x] = 0.0f; }

void run(float *data) {
    clear<<<1, 256>>>(data);  // cudalint: ignore[block-too-large] was 2,048 threads
}
```

## Corrected

```cuda
__global__ void clear(float *data) { data[threadIdx.x] = 0.0f; }

void run(float *data) {
    clear<<<1, 256>>>(data);
}
```

`--fix` removes the comment.

## When to ignore it

When the comment serves another run: one with `--strict`, other GPUs or other `-D` options. Add the
rule to the comment itself: `ignore[grid-too-large, unused-suppression]`.
"""

from cudalint.findings import Severity
from cudalint.rule import Rule

RULE = Rule(
    name="unused-suppression",
    family="meta",
    severity=Severity.WARNING,
    doc=__doc__,
    check=None,
)
