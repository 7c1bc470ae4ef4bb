"""32-bit arithmetic wraps in an index, a size or a loop's step.

## What goes wrong

The wrapped index points somewhere else, often before the buffer, so the kernel crashes or leaves
part of the data undone.

It is an error with the sizes written in the source. It is a warning when a kernel narrows a
64-bit product to an index, or when an index wraps with at most 2²⁶ elements. One that wraps with at
most 2³⁰ elements, or with inputs of at most 2²⁰ each, is a limit, which `--warn-limits` shows. Code
that is merely limited to 32-bit sizes needs `--strict`.

## Example

```cuda
__global__ void mark(char *image, int pitch) { image[blockIdx.x * pitch] = 1; }
void run(char *image) { mark<<<200000, 1>>>(image, 32768); }
```

Corrected:

```cuda
__global__ void mark(char *image, int pitch) { image[(size_t)blockIdx.x * pitch] = 1; }
void run(char *image) { mark<<<200000, 1>>>(image, 32768); }
```

## When to ignore it

If callers never pass such sizes. Checking that in the launcher says so.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.faults.host_wrap import wrapped_constants, wrapped_sizes
from cudalint.analysis.faults.wrap import (
    Kind,
    Overflow,
    overflow,
    suspects,
    wrapped_argument,
    wrapped_extent,
)
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.reaching import level_of_a_wrap
from cudalint.diagnostics import origins
from cudalint.diagnostics.context import Context, kernel_of, locate, note
from cudalint.diagnostics.widening import widen_product
from cudalint.findings import Alias, Finding, Related, Severity
from cudalint.ir.naming import as_code
from cudalint.ir.spans import Span
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import WRAPPED, Term

_WIDEN_INDEX = "Convert to 64 bits before multiplying, and keep the index in 64 bits up to its use."
_WIDEN_SIZE = "Convert to `size_t` before multiplying, and keep the result in 64 bits."
_WHAT = {
    Kind.INDEX: ("the index into", _WIDEN_INDEX),
    Kind.STEP: ("the loop's next index into", "Use a 64-bit index."),
    Kind.NARROWED: ("the 64-bit index into", "Keep the product in a 64-bit variable."),
    Kind.COUNT: ("the bound of the index into", _WIDEN_SIZE),
    Kind.SIZE: ("the size of", "Keep the size in 64 bits, or check that it fits."),
}


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch, found = view.launch, overflow(view)
        # No buffer that large can exist on this GPU.
        if found and (
            not found.verdict.sizes or context.fits(found.elements * found.access.size_bytes)
        ):
            yield _in_kernel(context, launch, found)
        extent = wrapped_extent(launch)
        wrapped = None if extent else wrapped_argument(launch)
        level = level_of_a_wrap(context, launch.host, launch.event) if extent or wrapped else None
        if extent and level:
            yield context.fault(
                launch,
                launch.event.site,
                level,
                f"the kernel's extent has wrapped in 32 bits, and arrives as {extent.value:,}",
                "Keep the size in 64 bits, from where it is computed to the kernel's parameter.",
                kernel_of(launch),
            )
        elif wrapped and level:
            yield context.fault(
                launch,
                launch.event.site,
                level,
                f"the host's arithmetic for `{wrapped[0]}` has wrapped in 32 bits",
                _WIDEN_SIZE,
                [*_wrapped_products(launch, wrapped[1]), *kernel_of(launch)],
            )
    for trace in context.file.host_traces:
        for event, size, level in wrapped_constants(context, trace):
            yield context.host_fault(
                event,
                level,
                f"this size comes from arithmetic that wraps, and ends up as {size:,}",
                _WIDEN_SIZE,
            )
    for allocation, span, exact, left, verdict in wrapped_sizes(context):
        finding = context.host_fault(
            allocation,
            verdict,
            f"the size of `{as_code(allocation.region.name)}` comes of a product that reaches "
            f"{exact:,}, which wraps to {left:,} in 32 bits",
            _WIDEN_SIZE,
            [note(span, "this wraps")],
        )
        yield replace(finding, aliases=(Alias(finding.rule, locate(span)),))


def _in_kernel(context: Context, launch: Launch, found: Overflow) -> Finding:
    what, help = _WHAT[found.kind]
    is_product = found.kind is Kind.INDEX
    return context.fault(
        launch,
        found.span if found.kind is Kind.STEP else _place(launch, found.term, found.span),
        found.verdict,
        f"{what} `{launch.name_of(found.access.region)}` reaches {found.exact:,}, "
        f"which wraps to {found.wrapped:,} in 32 bits",
        help,
        [note(found.access.at.span, "used here")],
        widen_product(launch, context.file.graph, found.term) if is_product else None,
        (it for term, span in suspects(launch) for it in (span, _place(launch, term, span))),
    )


def _wrapped_products(launch: Launch, number: Term) -> list[Related]:
    products = [(it.integer, at) for it, at in launch.host.origins.items() if it.traits & WRAPPED]
    own = [at for value, at in products if value and (number.integer or 0) % value == 0]
    return [note(it.span, "this wraps") for it in own[:1]]


def _place(launch: Launch, term: Term, use: Span) -> Span:
    source = origins.arithmetic_source(launch, term)
    return source.span if source else use


RULE = Rule("index-overflow", "coverage", Severity.ERROR, __doc__, check)
