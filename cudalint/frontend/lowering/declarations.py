"""One `Variable` and one `Function` for each of clang's declarations."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, printed, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import bodies, initializers, overrides
from cudalint.frontend.lowering.name_lookup import parameters
from cudalint.ir.program import Function, KernelAttributes, Storage, Variable
from cudalint.ir.types import ArrayType, RecordType, ReferenceType, Type

if TYPE_CHECKING:
    from cudalint.frontend.linking import Linker
    from cudalint.frontend.lowering.state import Unit

_ARRAY_INITIALIZERS = (kinds.INIT_LIST, kinds.STRING, kinds.CALL)
_NEVER_RETURN = ("__builtin_trap", "__builtin_unreachable", "__builtin_abort")


def is_kernel(function: Cursor) -> bool:
    return any(attribute.kind == kinds.GLOBAL for attribute in function.attributes())


def is_lambda(function: Cursor) -> bool:
    return function.name() == "operator()" and queries.parent(function).name().startswith("(lambda")


def is_template_text(function: Cursor) -> bool:
    """Tell whether a function is a template or lies in one, rather than in an instantiation."""
    at = function
    while at and at.kind != kinds.TRANSLATION_UNIT:
        if at.kind == kinds.FUNCTION_TEMPLATE or at.kind in kinds.CLASS_TEMPLATES:
            return True
        at = queries.parent(at)
    return False


def is_instantiation(function: Cursor) -> bool:
    return bool(queries.template_of(function)) and not is_template_text(function)


def failed_template(function: Cursor) -> Cursor | None:
    """Return the template's own text, if this is an instantiation that an error discarded."""
    if not queries.is_invalid(function) or not (template := queries.template_of(function)):
        return None
    has_body = any(child.kind == kinds.COMPOUND for child in function.children())
    return None if has_body else queries.definition(template) or None


def outermost_function(cursor: Cursor) -> Cursor | None:
    """Return the function that a declaration is or lies in; for a lambda, the one around it."""
    outermost = None
    while cursor and cursor.kind != kinds.TRANSLATION_UNIT:
        outermost = cursor if cursor.kind in kinds.FUNCTIONS else outermost
        cursor = queries.parent(cursor)
    return outermost


def has_this(function: Cursor) -> bool:
    in_record = queries.parent(function).kind in kinds.RECORDS | kinds.CLASS_TEMPLATES
    return in_record and not queries.is_static_method(function)


class Declarations:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._variables: dict[int, Variable] = {}
        self._functions: dict[int, Function] = {}
        self._destructors: dict[RecordType, Function | None] = {}
        self._by_name: dict[str, list[tuple[Variable, Cursor]]] = {}
        self._linker: Linker | None = None

    def link(self, linker: Linker, *, forgets: bool) -> None:
        """Share functions and globals with other units from now on."""
        self._linker = linker
        if forgets:
            self._functions.clear()
            self._destructors.clear()

    def variable(self, declaration: Cursor) -> Variable:
        variable = self._variables.get(declaration.decl)
        if variable is None:
            is_unique = declaration.kind == kinds.PARAMETER
            first = declaration if is_unique else queries.first_declaration(declaration)
            variable = self._variables.get(first.decl) or self._new_variable(first)
            self._variables[declaration.decl] = variable
        return variable

    def named(self, name: str, user: Cursor) -> list[Variable]:
        """Return the globals of this name, and the user's own locals that have been met so far.

        Ex) Each instantiation of a kernel has its own `__shared__` array, at the same span.
        """
        for declaration in self._unit.members.variables(name):
            self.variable(declaration)
        own = outermost_function(user)
        return [
            variable
            for variable, declaration in self._by_name.get(name, ())
            if not (owner := outermost_function(declaration)) or (own and owner.decl == own.decl)
        ]

    def _new_variable(self, first: Cursor) -> Variable:
        is_parameter = first.kind == kinds.PARAMETER
        declaration = first if is_parameter else queries.definition(first) or first
        clang_type = queries.canonical(queries.type_of(declaration))
        type = self._variable_type(declaration)
        attributes = [] if is_parameter else declaration.attributes()
        align = queries.align_of(clang_type) if type.size_bytes is not None else -1
        if any(attribute.kind == kinds.ALIGNED for attribute in attributes):
            align = max(align, printed.alignment_bytes(declaration) or -1)
        is_const = (
            type.to_const if isinstance(type, ReferenceType) else queries.is_const(clang_type)
        )
        variable = Variable(
            declaration.name(),
            type,
            Storage.LOCAL if is_parameter else _storage(declaration, attributes),
            self._unit.translation.name_span(declaration),
            is_const=bool(is_const) or declaration.kind == kinds.VALUE_PARAMETER,
            is_volatile=bool(queries.is_volatile(clang_type)),
            align_bytes=align if align > 0 else None,
        )
        # clang drops the `__shared__` of `extern __shared__ float tile[64]`, and nvcc the `extern`.
        is_outer = variable.storage in (Storage.STATIC, Storage.DEVICE) and self._unit.damage
        if is_outer and "__shared__" in self._unit.span(declaration).text.partition("=")[0]:
            variable.storage = Storage.SHARED
        if is_const and variable.storage is Storage.LOCAL and not is_parameter:
            variable.is_constexpr = self._unit.span(declaration).text.startswith("constexpr")
        if variable.storage is Storage.DEVICE and not queries.has_external_storage(first):
            variable.is_in_constant_memory = any(it.kind == kinds.CONSTANT for it in attributes)
        self._variables[first.decl] = variable
        self._by_name.setdefault(variable.name, []).append((variable, declaration))
        is_outside = variable.storage is not Storage.LOCAL and declaration.kind == kinds.VARIABLE
        if is_outside and queries.parent(declaration).kind not in kinds.FUNCTIONS:
            variable.init = initializers.of_global(self._unit, declaration, first, type)
            variable.is_declared_elsewhere = declaration.decl != first.decl
        if is_outside and self._linker and variable.storage is not Storage.SHARED:
            variable = self._variables[first.decl] = self._linker.variable(declaration, variable)
        return variable

    def _variable_type(self, declaration: Cursor) -> Type:
        type = self._unit.types.declared(declaration)
        if isinstance(type, ArrayType):
            init = queries.initializer(declaration)
            if init and not _initialises_array(init):
                # `auto p = a`, where the parameter `a` is written as an array.
                return self._unit.types.pointer_to_element(queries.type_of(declaration))
        return type

    def function(self, declaration: Cursor) -> Function:
        function = self._functions.get(declaration.decl)
        if function is None:
            first = queries.first_declaration(declaration)
            function = self._functions.get(first.decl)
            if function is None:
                function = self._new_function(declaration)
                if self._linker:
                    function = self._linker.function(self._unit, declaration, function)
            self._functions[first.decl] = self._functions[declaration.decl] = function
        return function

    def destructor(self, record: RecordType) -> Function | None:
        """Return the one that the project wrote for this very class, if its body is in sight."""
        if record not in self._destructors:
            declared = self._unit.types.declaration(record)
            is_stub = queries.in_system_header(queries.location(declared))
            methods = [] if is_stub else self._unit.members.methods(declared)
            own = (self.function(it) for it in methods if it.kind == kinds.DESTRUCTOR)
            self._destructors[record] = next((it for it in own if it.has_body), None)
        return self._destructors[record]

    def parameters_of(self, function: Cursor) -> list[Variable]:
        if not self._unit.translation.is_open:
            raise RuntimeError("parameters must be asked for while the parse is open")
        return [self.variable(parameter) for parameter in parameters(function)]

    def _new_function(self, named: Cursor) -> Function:
        unit = self._unit
        if template := failed_template(named):
            return self.function(template)
        defined = queries.definition(named)
        cursor = defined or named
        span = unit.translation.name_span(cursor)
        name = cursor.name()
        attributes = cursor.attributes()
        present = {attribute.kind for attribute in attributes}
        is_stub = unit.translation.file_of(span).is_stub or name.startswith("__builtin_")
        if is_stub and queries.parent(cursor).name() == "__cudalint":
            name = "__cudalint::" + name
        function = Function(
            name,
            _signature(cursor, name),
            span,
            lambda: self.parameters_of(cursor),
            unit.types.lower(queries.result_type(cursor)),
            lambda: bodies.lower(unit, cursor),
            lambda: bodies.span_of(unit, cursor),
            is_kernel=kinds.GLOBAL in present,
            is_device=kinds.DEVICE in present,
            is_stub=is_stub,
            is_lambda=is_lambda(cursor),
            is_method=has_this(cursor),
            is_const=bool(queries.is_const_method(cursor)),
            is_uninstantiated=is_template_text(cursor),
            never_returns=_is_an_end(name, bool(defined)) or _never_returns(cursor, present),
        )
        if defined and not (is_stub or function.is_kernel or function.is_device):
            is_named = cursor.kind not in (kinds.CONSTRUCTOR, kinds.DESTRUCTOR)
            function.is_exported = is_named and queries.linkage(cursor) == kinds.EXTERNAL_LINKAGE
            first = unit.translation.name_span(queries.first_declaration(cursor))
            function.is_declared_elsewhere = first.file is not span.file
        if cursor.kind == kinds.METHOD and queries.is_virtual_method(cursor):
            function.override_in = lambda record: overrides.in_class(unit, cursor, record)
        if cursor.kind == kinds.FUNCTION and not (is_stub or queries.is_invalid(cursor)):
            self._add_linkage(function, cursor)
        if function.is_kernel:
            function.attributes = self._kernel_attributes(cursor, attributes)
            if not defined:
                return unit.find_elsewhere(function) or function
        return function

    def _add_linkage(self, function: Function, cursor: Cursor) -> None:
        in_block = queries.parent(queries.first_declaration(cursor)).kind in (
            kinds.LINKAGE,
            kinds.UNEXPOSED_DECL,
        )
        if function.is_uninstantiated or not (function.is_kernel or in_block):
            return
        mangled = queries.mangled_name(cursor).take()
        function.is_extern_c = not mangled.startswith("_Z")
        if function.is_kernel:
            function.mangled_name = mangled

    def _kernel_attributes(self, kernel: Cursor, attributes: list[Cursor]) -> KernelAttributes:
        result = KernelAttributes()
        for attribute in attributes:
            if attribute.kind != kinds.ANNOTATE:
                continue
            name = attribute.name()
            values = self._arguments_of(attribute, kernel)
            first, second, third = [*values, None, None, None][:3]
            if name == "launch_bounds":
                result.max_threads, result.min_blocks = first, second
                result.max_cluster_blocks = third
                result.bounds_span = self._unit.span(attribute)
            elif name == "maxnreg":
                result.max_registers = first
            elif name == "cluster_dims" and first and None not in values:
                result.cluster = (first, second or 1, third or 1)
            elif name == "block_size":
                result.has_block_size = True
                result.block = (first, second, third) if first and second and third else None
        if not result.cluster and any(it.name() == "cluster_dims" for it in attributes):
            result.block = None  # the grid counts clusters of unknown size
        return result

    def _arguments_of(self, attribute: Cursor, kernel: Cursor) -> list[int | None]:
        """Of an argument that has an error or depends on a template, libclang lists the operands.

        Ex) the 128 of `__launch_bounds__(THREADS_FOR(128))`, where nothing defines the macro
        """
        span = self._unit.span(attribute)
        values = [initializers.integer(self._unit, value) for value in attribute.children()]
        written = _written_numbers(span.text, attribute.name())
        if self._unit.damage.within(span):
            return written
        may_be_operands = is_template_text(kernel) or (written and None in values)
        is_whole = None not in values and len(values) == len(written)
        return written if may_be_operands and not is_whole else values


def _written_numbers(attribute: str, name: str) -> list[int | None]:
    """Return each argument that is a plain number, unless a macro hides the attribute."""
    opening = re.match(rf"__{name}__\s*\(", attribute)
    if not opening:
        return []
    text, count = attribute[opening.end() : -1], 1
    while count:
        text, count = re.subn(r"\([^()]*\)|(?<=\w)<[^<>()]*>", "?", text)
    return [int(argument) if argument.strip().isdigit() else None for argument in text.split(",")]


def _initialises_array(init: Cursor) -> bool:
    while init.kind in (kinds.UNEXPOSED_EXPR, kinds.PARENTHESES) and (inner := init.operands()):
        init = inner[0]
    return init.kind in _ARRAY_INITIALIZERS or queries.type_of(init).kind not in kinds.ARRAY_TYPES


def _storage(variable: Cursor, attributes: list[Cursor]) -> Storage:
    present = {attribute.kind for attribute in attributes}
    if kinds.SHARED in present:
        return Storage.DYNAMIC_SHARED if queries.has_external_storage(variable) else Storage.SHARED
    for mark in (it.name() for it in attributes if it.kind == kinds.ANNOTATE):
        if mark in ("managed", "shared"):  # the latter is a repair's
            return Storage(mark)
    if kinds.DEVICE in present or kinds.CONSTANT in present:
        return Storage.DEVICE
    if variable.kind == kinds.VALUE_PARAMETER or queries.has_global_storage(variable) == 1:
        return Storage.STATIC
    return Storage.LOCAL


def _signature(function: Cursor, name: str) -> str:
    if function.kind == kinds.FUNCTION_TEMPLATE or not queries.template_of(function):
        return name
    heading = function.printed(with_body=False)
    start = heading.find(name + "<")
    if start < 0 or name.startswith("operator"):
        return name
    depth = 0
    for bracket in re.compile("[<>]").finditer(heading, start):
        depth += 1 if bracket[0] == "<" else -1
        if depth == 0:
            return _tidied(heading[start : bracket.end()])
    return name


def _tidied(signature: str) -> str:
    """Drop the suffixes of numbers, the paths of lambdas, and the brackets around a pack."""
    signature = re.sub(r"\(lambda at .*?:\d+:\d+\)", "lambda", signature)
    signature = re.sub(r"(?:(?<=<)|(?<=, ))<(.*)>(?=>$)", r"\1", signature).replace(", >", ">")
    return re.sub(r"\b(\d+)U?L{0,2}\b", r"\1", signature)


def _is_an_end(name: str, is_defined: bool) -> bool:
    """Ex) `report_assert_failure(...)`, whose body lies in another file"""
    is_a_failure = re.search(r"(?i)assert(?:ion)?_?fail|(?<!non)(?<!non_)fatal_?error", name)
    return name in _NEVER_RETURN or (not is_defined and bool(is_a_failure))


def _never_returns(function: Cursor, attributes: set[int]) -> bool:
    if queries.type_of(function).spelling().endswith("((noreturn))"):
        return True
    return kinds.UNEXPOSED_ATTR in attributes and "noreturn]]" in function.printed(with_body=False)
