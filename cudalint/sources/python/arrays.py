"""The shapes of NumPy, CuPy and PyCUDA arrays, as far as the calls that make them show."""

from __future__ import annotations

from cudalint.sources.python.arithmetic import binary, formula, product
from cudalint.sources.python.text import Text
from cudalint.sources.python.values import Array, Call, Formula, Method, Unknown, Value

INTEGER_TYPES = {
    f"{sign}int{name}": size
    for sign in ("", "u")
    for name, size in (("8", 1), ("16", 2), ("32", 4), ("64", 8), ("c", 4), ("p", 8))
}
FLOAT_TYPES = {"float16": 2, "float32": 4, "float64": 8, "float": 8, "double": 8}
LIBRARIES = frozenset({"numpy", "cupy", "pycuda"})

_ITEM_BYTES = {**INTEGER_TYPES, **FLOAT_TYPES, "complex64": 8, "complex128": 16}
_DEFAULT_TYPE = Unknown("float64")


def call_function(name: str, call: Call) -> Value | None:
    """The result of a function of one of `LIBRARIES`, or None if it makes no known array."""
    first = call.get(0, "shape")
    match name:
        case "empty" | "zeros" | "ones" | "GPUArray" | "pagelocked_empty" | "pagelocked_zeros":
            return _array(first, call.get(1, "dtype", _DEFAULT_TYPE))
        case "full":
            return _array(first, call.get(2, "dtype"))
        case "rand" | "randn" if call.is_complete:
            return _array(call.arguments, call.get(None, "dtype", _DEFAULT_TYPE))
        case "arange" if len(call.arguments) == 1:
            return _array(first, call.get(None, "dtype"))
        case "mem_alloc":
            return _array(first, Unknown("uint8"))
        case "In" | "Out" | "InOut":
            return first
        case "to_gpu" | "to_device" | "mem_alloc_like" if isinstance(first, Array):
            return Array(shape=first.shape, item_bytes=first.item_bytes)
        case "empty_like" | "zeros_like" | "ones_like" | "asarray" | "ascontiguousarray" if (
            isinstance(first, Array) and "shape" not in call.keywords
        ):
            dtype = call.get(1, "dtype")
            item_bytes = first.item_bytes if dtype is None else _item_bytes(dtype)
            return Array(shape=first.shape, item_bytes=item_bytes)
    return None


def attribute(array: Array, name: str) -> Value:
    match name:
        case _ if name in array.members:
            return array.members[name]
        case "shape":
            return array.shape
        case "size":
            return product(array.shape)
        case "nbytes" if (size := size_bytes(array)) is not None:
            return size
        case "itemsize" if array.item_bytes is not None:
            return array.item_bytes
        case "gpudata" | "ptr" | "data":
            return array
        case "astype":
            return Method(array, name)
    return Unknown()


def converted(array: Array, call: Call) -> Value:
    return _array(array.shape, call.get(0, "dtype"))


def size_bytes(array: Array) -> Value | None:
    if array.item_bytes is None:
        return None
    return binary("Mult", product(array.shape), array.item_bytes)


def _array(shape: Value, dtype: Value) -> Value:
    if type(shape) is tuple:
        return Array(shape=shape, item_bytes=_item_bytes(dtype))
    # A bare unknown may be a length or a whole shape.
    is_length = isinstance(shape, int | Formula) and formula(shape).is_integer
    return Array(shape=(shape,), item_bytes=_item_bytes(dtype)) if is_length else Unknown()


def _item_bytes(dtype: Value) -> int | None:
    match dtype:
        case Text(name) | Unknown(name):
            return _ITEM_BYTES.get(name.rpartition(".")[2])
    return None
