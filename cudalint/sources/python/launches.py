"""Python's launches, written as C++ host functions so that the one evaluator can run them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import count

from cudalint.sources.python.arithmetic import formula
from cudalint.sources.python.arrays import ITEM_BYTES, size_bytes
from cudalint.sources.python.scalars import dtype_of
from cudalint.sources.python.text import CUDA_COMMENT, Text, concatenate
from cudalint.sources.python.values import (
    Array,
    Call,
    Elements,
    Formula,
    Launch,
    Module,
    Unknown,
    Value,
)

# The compiler works out each parameter's type, through templates, typedefs and macros.
# Only cudalint's stubs define the macro, so nvcc can still compile the text.
_PREAMBLE = """\
#ifdef __CUDALINT_ANYWHERE
template <int I, class F> struct __python_parameter;
template <class T, class... Rest> struct __python_parameter<0, void(T, Rest...)> {
  using type = T;
};
template <int I, class T, class... Rest> struct __python_parameter<I, void(T, Rest...)> {
  using type = typename __python_parameter<I - 1, void(Rest...)>::type;
};
"""
_CHECK = "; __cudalint::check_launch();"  # both libraries check each launch, and raise
_RESERVED = re.compile(
    r"""auto|bool|case|catch|char|const|default|delete|do|double|enum|explicit|export|extern|false
    |float|friend|goto|inline|int|long|mutable|namespace|new|operator|private|protected|public
    |register|short|signed|sizeof|static|struct|switch|template|this|throw|true|typedef|union
    |unsigned|using|virtual|void|volatile|dim3|min|max|ceil|floor|type|NULL""",
    re.VERBOSE,
)
_ARITHMETIC_TYPE = re.compile(r"\b(u?int(\d+_t)?|unsigned|long|short|char|bool|size_t|ptrdiff_t)\b")
_KERNEL_NAME = re.compile(r"([A-Za-z_][\w:]*)(<[\w\s:,*<>-]*>)?")


def host_code(module: Module, limits: Mapping[str, tuple[Value, Call]]) -> Text:
    """One function for each entry point of the program. Each line is placed at its call."""
    functions = [
        line
        for entry, launches in module.launches.items()
        for line in _Function(module).write(f"__python_call_{entry}", launches, limits)
    ]
    if not functions:
        return concatenate([])
    frame = [Text.at(code, module.position) for code in (_PREAMBLE, "#endif\n")]
    return concatenate([frame[0], *functions, frame[1]])


def _described(launch: Launch) -> Iterator[str]:
    """Tell the rules what C++ cannot: the type that Python gives each argument, and its layout."""
    if not launch.library:
        return
    for index, value in enumerate(launch.arguments or ()):
        if isinstance(value, Array | Elements):
            dtype, is_array, is_strided = value.dtype, True, value.is_strided
        else:
            dtype, is_array, is_strided = dtype_of(value), False, False
        if dtype or is_strided:
            numbers = f"{index}, {ITEM_BYTES.get(dtype, 8)}, {is_array:d}, {is_strided:d}"
            yield f'__cudalint::python_argument("{launch.library}", "{dtype}", {numbers}); '


class _Function:
    def __init__(self, module: Module) -> None:
        self._cuda = CUDA_COMMENT.sub(" ", module.text.value)
        # A variable must not hide a kernel, nor be replaced by a macro.
        self._taken = set(re.findall(r"(\w+)\s*\(", self._cuda))
        self._taken.update(re.findall(r"#\s*define\s+(\w+)", self._cuda))
        self._taken.update(re.findall(r"\w+", " ".join(module.options).replace("-D", " ")))
        self._names: dict[tuple[Unknown, bool], str] = {}
        self._parameters: list[str] = []
        self._locals: list[str] = []

    def write(
        self, name: str, launches: list[Launch], limits: Mapping[str, tuple[Value, Call]]
    ) -> Iterator[Text]:
        statements = [
            Text.at(f"  __cudalint::{setter}({self._number(size)});\n", call.position)
            for setter, (size, call) in limits.items()
        ]
        for launch in launches:
            if _KERNEL_NAME.fullmatch(launch.kernel.name):
                # From its closing parenthesis on, a launch stands for the end of Python's call.
                head, *rest = f"  {self._launch(launch)}\n".rpartition(")" + _CHECK)
                halves = Text.at(head, launch.position), Text.at("".join(rest), launch.end)
                statements.append(concatenate(halves))
        head = f"void {name}({', '.join(self._parameters)}) {{ {' '.join(self._locals)}\n"
        yield Text.at(head, launches[0].position)
        yield from dict.fromkeys(statements)
        yield Text.at("}\n", launches[-1].position)

    def _launch(self, launch: Launch) -> str:
        kernel = launch.kernel
        shared = self._number(0 if launch.shared_bytes is None else launch.shared_bytes)
        configuration = f"{self._dim3(launch.grid)}, {self._dim3(launch.block)}, {shared}"
        code = f"{kernel.name}<<<{configuration}>>>({', '.join(self._arguments(launch))}){_CHECK}"
        code = "".join(_described(launch)) + code
        if kernel.allowed_shared_bytes is not None:
            size = self._number(kernel.allowed_shared_bytes)
            code = f"__cudalint::allow_dynamic_shared((const void *){kernel.name}, {size}); {code}"
        tests = " && ".join(map(self._number, self._relevant(launch.conditions, code)))
        return f"if ({tests}) {{ {code} }}" if tests else code

    def _relevant(self, conditions: tuple[Formula, ...], code: str) -> list[Formula]:
        """The conditions on values that the launch uses. Any other would only hide a verdict."""
        words = set(re.findall(r"\w+", code + " ".join(self._locals)))
        used = {unknown for (unknown, _), name in self._names.items() if name in words}
        relevant: list[Formula] = []
        while more := [c for c in conditions if c not in relevant and used.intersection(c.parts)]:
            relevant += more
            used.update(part for test in more for part in test.parts if isinstance(part, Unknown))
        return relevant

    def _dim3(self, value: Value) -> str:
        if type(value) is not tuple or not 1 <= len(value) <= 3:
            value = (Unknown(), Unknown(), Unknown())
        return f"dim3({', '.join(map(self._number, value))})"

    def _arguments(self, launch: Launch) -> Iterator[str]:
        name = launch.kernel.name
        declared = self._declared_parameters(name)
        values = launch.arguments
        if declared is not None and (values is None or len(values) != len(declared)):
            values = tuple(Unknown() for _ in declared)
        for index, value in enumerate(values or ()):
            type_name = f"__python_parameter<{index}, decltype({name})>::type"
            declaration = declared[index] if declared else ""
            is_pointer = "*" in declaration or "[" in declaration
            if is_pointer and isinstance(value, Unknown):
                yield f"({type_name}){self._name(value, is_pointer=True)}"
            elif not is_pointer and (
                isinstance(value, int | float | Formula) or _ARITHMETIC_TYPE.search(declaration)
            ):
                yield f"({type_name}){self._number(value)}"
            else:
                yield f"__cudalint::opaque<{type_name}>()"

    def _declared_parameters(self, kernel: str) -> list[str] | None:
        """The text of each parameter, unless the kernel's declaration is too odd to split."""
        name = kernel.partition("<")[0].rpartition(":")[2]
        match = re.search(rf"__global__[^;{{}}]*?\b{name}\s*\(([^()]*)\)", self._cuda)
        if match is None:
            return None
        parameters = re.sub(r"<[^<>]*>", " ", match[1]).strip()
        return [] if parameters in ("", "void") else parameters.split(",")

    def _number(self, value: Value) -> str:
        return "".join(
            part if isinstance(part, str) else self._name(part, is_pointer=False)
            for part in formula(value).parts
        )

    def _name(self, unknown: Unknown, is_pointer: bool) -> str:
        """Declare an unknown on first use, under the name that it has in Python."""
        if (unknown, is_pointer) in self._names:
            return self._names[unknown, is_pointer]
        stem = re.sub(r"\W+", "_", unknown.label or unknown.name, flags=re.ASCII)
        name = stem = stem.lstrip("_0123456789") or "value"
        suffixes = count(2)
        while name in self._taken or _RESERVED.fullmatch(name):
            name = f"{stem}_{next(suffixes)}"
        self._taken.add(name)
        self._names[unknown, is_pointer] = name
        size = size_bytes(unknown) if isinstance(unknown, Array) else None
        if size is not None:
            # Managed, so that it is not summed with arrays that Python may have freed by then.
            allocation = f"__cudalint::allocate(__cudalint::managed, {self._number(size)})"
            self._locals.append(f"void *{name} = {allocation};")
        elif is_pointer or unknown.is_input:
            self._parameters.append(f"void *{name}" if is_pointer else f"long {name}")
        else:
            self._locals.append(f"long {name} = __cudalint::opaque<long>();")
        return name
