"""Variables, functions and the translation unit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from cudalint.ir.expressions import Expr
from cudalint.ir.obstacles import Obstacle
from cudalint.ir.spans import SourceFile, Span
from cudalint.ir.statements import Block
from cudalint.ir.types import RecordType, Type
from cudalint.records import record

Origin = tuple[Span, str]
Place = tuple[str, int]  # a path and an offset, which are the same in every translation unit


class Storage(Enum):
    LOCAL = "local"  # parameters too
    STATIC = "static"  # at namespace scope, a static member, or `static` in a function
    SHARED = "shared"
    DYNAMIC_SHARED = "extern shared"
    DEVICE = "device"  # `__device__` or `__constant__`
    MANAGED = "managed"


@record
class Variable:
    """One object per declaration. `init` is that of a variable declared outside any function.

    `cleanup` calls the destructor of a local variable of the host's, if the project wrote one.
    """

    name: str
    type: Type
    storage: Storage
    span: Span
    is_const: bool = False
    is_volatile: bool = False
    align_bytes: int | None = None
    init: Expr | None = None
    same_as: Variable | None = None  # the global that this one is in another translation unit
    is_constexpr: bool = False
    is_declared_elsewhere: bool = False  # than where it is defined, as by `extern` in a header
    cleanup: Expr | None = None
    is_in_constant_memory: bool = False  # and no other file can name it


@record
class KernelAttributes:
    """The arguments of `__launch_bounds__` and its kin; None where absent or not constant."""

    max_threads: int | None = None
    min_blocks: int | None = None
    max_cluster_blocks: int | None = None
    bounds_span: Span | None = None
    cluster: tuple[int, int, int] | None = None
    max_registers: int | None = None
    # `__block_size__` fixes the block, and the launch's grid then counts clusters.
    has_block_size: bool = False
    block: tuple[int, int, int] | None = None


@dataclass(eq=False)
class Function:
    """One object per function, and per instantiation of a template.

    `name` is unqualified ("scale"), `signature` adds the template arguments
    ("scale<float, 256>"), and `span` is the name in the definition. A constructor's body starts
    with an `Assign` for each member that it initialises.
    """

    name: str
    signature: str
    span: Span
    lower_params: Callable[[], list[Variable]] = field(repr=False)
    result: Type
    lower_body: Callable[[], Block | None] = field(repr=False)
    find_body: Callable[[], Span | None] = field(repr=False)
    is_kernel: bool = False
    is_device: bool = False  # declared `__device__`, with or without `__host__`
    is_stub: bool = False  # from cudalint's own headers
    is_lambda: bool = False
    is_method: bool = False  # has a `this`
    is_const: bool = False
    is_extern_c: bool = False
    is_exported: bool = False  # a host function that other files can call by its name
    is_declared_elsewhere: bool = False  # than in the file that defines it
    is_uninstantiated: bool = False  # a template's own text: what depends on it is `Unknown`
    never_returns: bool = False
    mangled_name: str | None = None  # of kernels only
    attributes: KernelAttributes = field(default_factory=KernelAttributes)
    # Of a virtual method: what a call runs on an object of some class, if that can be told.
    override_in: Callable[[RecordType], Function | None] | None = field(default=None, repr=False)

    @property
    def origin(self) -> Origin:
        """What the instantiations of a template have in common."""
        return self.span, self.name

    @cached_property
    def params(self) -> list[Variable]:
        return self.lower_params()

    @cached_property
    def body(self) -> Block | None:
        """None when no definition is in sight. Most functions are never asked for theirs."""
        return self.lower_body()

    @cached_property
    def body_span(self) -> Span | None:
        """Far cheaper to ask than `body`."""
        return self.find_body()

    @property
    def is_lowered(self) -> bool:
        return "body" in vars(self)

    @property
    def has_body(self) -> bool:
        return self.body_span is not None


@record
class LaunchSite:
    """A `<<<` in active source, whether or not the parser kept it."""

    kernel_name: str
    span: Span


@record
class Linked:
    """What the files that call a translation unit's launchers add to it.

    `uses` has the places at which the text uses each name that was followed, and `holders` the
    functions around them. For a `complete` name, the project has no other use. `strays` were
    declared like a function that is defined, but could not be matched with it. `setters` give
    values to the members and globals that the launchers named in `set_up` depend on.
    """

    holders: list[Function]
    uses: dict[str, list[Place]]
    complete: set[str]
    strays: set[Function]
    setters: list[Function]
    set_up: set[str]


@record
class Reading:
    """A file, the text of the same length that the parser was `given`, and its errors by offset."""

    file: SourceFile
    given: bytes
    errors: list[tuple[int, str]]


@record
class Program:
    """A translation unit.

    `kernels` holds every kernel defined in the project's files. `functions` holds the other
    functions of the main file, and those of its headers that hold a launch. Both list
    instantiations in source order, and a template's own text only if nothing instantiates it.
    """

    kernels: list[Function]
    functions: list[Function]
    launch_sites: list[LaunchSite]
    files_read: list[str]
    files_missing: list[str]  # every path at which an absent or probed header is looked for
    mentions_arch: bool  # `__CUDA_ARCH__` occurs in the project's files
    mentions_arch_features: bool  # so does a macro that comes with a suffix, as of sm_90a
    arch_thresholds: list[int] | None  # all that it is compared with; None if it is used otherwise
    explain: Callable[[Span], Obstacle]  # why the code of an `Unknown` or `Lost` was not read
    unread: list[tuple[Span, Obstacle]]  # kernels and launches that are switched off or lost
    disabling_macro: str | None = None  # set when the preprocessor switched off every kernel
    parse_errors: int = 0  # the places at which clang complained, repaired or not
    linked: Linked | None = None
    # The names in the project's active `#include`s that were not found, or that stubs stand in for.
    headers_not_read: Callable[[], list[str]] = list
    readings: Callable[[], list[Reading]] = list  # all that any parse for it was made from
