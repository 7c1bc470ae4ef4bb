"""The figures of `cudalint report`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from cudalint.analysis import budgets
from cudalint.analysis.program.kernel import Kernel
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.analysis.resources.filling import fill
from cudalint.analysis.speed.sizes import as_stated, launch_inputs
from cudalint.analysis.speed.traffic import Site, can_be_counted, traffic
from cudalint.diagnostics.context import Context, locate
from cudalint.diagnostics.envelope import envelope
from cudalint.diagnostics.formulas import formula
from cudalint.diagnostics.speed_wording import supposed_values
from cudalint.gpu.occupancy import residency
from cudalint.gpu.requests import is_modelled
from cudalint.gpu.stack import reserved_bytes
from cudalint.reports import KernelReport, LaunchReport, Limit, Residency, Traffic
from cudalint.symbolic.terms.scenario import Scenario

_MAX_LAUNCHES_PER_KERNEL = 16


def kernel_reports(contexts: Sequence[Context]) -> list[KernelReport]:
    """`contexts` are those of one file on each target."""
    # The driver compiles PTX anew for a later GPU, so the build's figures are not exact there.
    contexts = [
        it if it.gpu.compiled_for.major == it.gpu.arch.major else replace(it, ptxas=None)
        for it in contexts
    ]
    file = contexts[0].file
    launched = [launch.kernel for launch in file.launches if launch.kernel]
    functions = dict.fromkeys([*file.program.kernels, *(it for it in launched if it.has_body)])
    firsts = {it.origin: it for it in reversed(functions)}
    # Each kernel has its turn before any has a second, in case the budget runs out.
    last_step = file.evaluator.steps + budgets.REPORT_STEPS
    reports = {}
    for function in sorted(functions, key=lambda it: it is not firsts[it.origin]):
        has_budget = file.evaluator.steps < last_step
        reports[function] = _kernel_report(contexts, file.kernel(function), has_budget)
    return [reports[function] for function in functions]


def _kernel_report(contexts: Sequence[Context], kernel: Kernel, has_budget: bool) -> KernelReport:
    function, file = kernel.function, contexts[0].file
    figures = {each.gpu.name: each.measured(function) for each in contexts}
    measured = {name: each for name, each in figures.items() if each}
    low = high = shared = None
    if len(measured) == len(contexts):
        low, high = (pick(each.stack_bytes for each in measured.values()) for pick in (min, max))
        shared = max(each.static_shared_bytes for each in measured.values())
    elif has_budget and kernel.trace:
        low, high, shared = (
            kernel.frame.size_bytes,
            kernel.most_frame_bytes,
            kernel.static_shared_bytes,
        )
    reserved = {}
    for gpu in (each.gpu for each in contexts):
        frame = measured[gpu.name].stack_bytes if gpu.name in measured else low
        reserved[gpu.name] = None if frame is None else reserved_bytes(gpu, frame)
    launches = [
        _launch_report(contexts, each)
        for each in file.launches_of(kernel)[:_MAX_LAUNCHES_PER_KERNEL]
    ]
    distinct = tuple(it for at, it in enumerate(launches) if it not in launches[:at])
    location = locate(function.span)
    body = locate(function.body_span) if function.body_span else None
    return KernelReport(
        function.name,
        function.signature,
        location,
        low,
        high,
        shared,
        reserved,
        measured,
        distinct,
        body,
    )


def _launch_report(contexts: Sequence[Context], launch: Launch) -> LaunchReport:
    views = [_at_stated_sizes(each.view(launch)) for each in contexts]
    sizes = (*launch.grid, *launch.block, launch.event.shared_bytes)
    values = [_agreed([view.base.integer(size) for view in views]) for size in sizes]
    # A size that differs between the targets is a formula of their properties.
    stated = views[0].base if len(views) == 1 else Scenario(views[0].base.chosen, lambda *_: None)
    formulas = [
        formula(size, stated) if value is None else str(value)
        for size, value in zip(sizes, values, strict=True)
    ]
    gpus_with: dict[Limit, tuple[str, ...]] = {}
    for context in contexts:
        strict = replace(context, options=context.options._replace(strict=True))
        for limit in envelope(strict, strict.view(launch)):
            gpus_with[limit] = (*gpus_with.get(limit, ()), context.gpu.name)
    x, y, z, block_x, block_y, block_z, dynamic = values
    return LaunchReport(
        locate(launch.event.site),
        (x, y, z),
        (block_x, block_y, block_z),
        dynamic,
        tuple(limit._replace(gpus=gpus) for limit, gpus in gpus_with.items()),
        {
            context.gpu.name: _residency(context, view)
            for context, view in zip(contexts, views, strict=True)
        },
        tuple(formulas[:3]),
        tuple(formulas[3:6]),
        formulas[6],
        tuple(dict.fromkeys(size.name for size in launch_inputs(launch))),
        _accesses(contexts, launch),
    )


def _at_stated_sizes(view: View) -> View:
    sized = View(view.launch, view.gpu, view.options)
    sized.base = as_stated(sized)
    return sized


def _agreed(values: list[int | None]) -> int | None:
    return values[0] if len(set(values)) == 1 else None


def _accesses(contexts: Sequence[Context], launch: Launch) -> tuple[Traffic, ...] | None:
    context = next((it for it in contexts if is_modelled(it.gpu.arch)), None)
    if context is None or not can_be_counted(launch):
        return None
    found = (_traffic(launch, site) for site in traffic(context.view(launch)))
    return tuple(sorted(found, key=lambda it: it.location))


def _traffic(launch: Launch, site: Site) -> Traffic:
    access = site.access
    name = launch.name_of(access.region)
    place = Traffic(locate(access.at.span), name, access.region.is_shared, access.is_write)
    if site.unknown:
        return place._replace(reason=site.unknown.reason)
    (cost, least), worst = site.mean, site.worst
    return place._replace(
        requests=round(site.count, 6),
        cost=cost,
        least=least,
        width_bytes=worst.width_bytes,
        addresses=worst.addresses if cost > least else (),
        supposed=tuple(supposed_values(site).items()),
    )


def _residency(context: Context, view: View) -> Residency | None:
    figures = fill(context, view)
    if figures is None:
        return None
    is_exact = (
        figures.registers is not None
        and view.base.integer(view.launch.event.shared_bytes) is not None
    )
    return residency(
        context.gpu, figures.occupancy, figures.block_threads, figures.grid_blocks, is_exact
    )
