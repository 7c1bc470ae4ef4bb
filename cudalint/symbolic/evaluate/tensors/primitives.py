"""The meaning of `stubs/torch_primitives.h`, in whose terms the stubs describe a tensor."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from cudalint.ir import expressions as ex
from cudalint.ir.describe import describe
from cudalint.ir.types import BOOL, INT, LONG, RecordType
from cudalint.symbolic.evaluate import host_calls
from cudalint.symbolic.evaluate.host_calls import DATA_OF
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.tensors import lists, scalar_types
from cudalint.symbolic.evaluate.tensors.scalar_types import ELEMENT_BYTES, fixed_by
from cudalint.symbolic.evaluate.tensors.shapes import Shape, exact_quotient
from cudalint.symbolic.evaluate.tensors.storage import CPU, Storage
from cudalint.symbolic.evaluate.tensors.table import Table, Tensor
from cudalint.symbolic.evaluate.values import (
    NULL,
    Value,
    as_number,
    each_way,
)
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.term import (
    INPUT,
    ONE,
    SIZEOF,
    TRUE,
    Term,
    constant,
    leaf,
)

_AS_BEFORE, _PINNED_HOST = -1, -2


def call(m: Machine, name: str, expr: ex.Expr, args: list[Value]) -> Value:
    if m.tensors is None:
        m.tensors = Table(m.lessons)
    primitive: Callable[..., Value] = getattr(_Primitives(m, m.tensors, expr), name)
    return primitive(*args)


class _Primitives:
    """Each public method is the primitive of that name, after `tensor_`."""

    def __init__(self, m: Machine, table: Table, expr: ex.Expr) -> None:
        self._m, self._table, self._expr = m, table, expr
        self._users_call = m.frame.call if m.frame.is_stub and m.frame.call else expr

    @cached_property
    def _name(self) -> str:
        """What the user's call names the tensor."""
        return describe(self._named or self._users_call)

    @cached_property
    def _named(self) -> ex.Expr | None:
        call = self._users_call
        parts = [call.receiver, *call.args] if isinstance(call, ex.Call) else []
        types = ((part, part.type) for part in parts if part)
        tensors = (
            it for it, type in types if isinstance(type, RecordType) and "Tensor" in type.name
        )
        return next(tensors, None)

    def _with(self, handle: Value, ask: Callable[[Tensor], Value]) -> Value:
        """Ask each tensor that a handle may stand for."""

        def ask_one(one: Value) -> Value:
            tensor = self._table.find(one, self._name)
            tensor.shape.name = self._name
            return ask(tensor)

        return each_way(handle, lambda it: each_way(self._table.latest(self._m, it), ask_one))

    def _add(self, tensor: Tensor) -> Value:
        return self._table.add(describe(self._users_call), tensor)

    def _shape(self, items: Value, length: Value) -> Shape:
        name = describe(self._users_call)
        shape = lists.shape_of(self._m, items, as_number(length), name, self._expr.span)
        return shape or self._open_shape()

    def _open_shape(self) -> Shape:
        name, span = describe(self._users_call), self._users_call.span
        return self._table.open_shape(f"{span.file.path}:{span.start}", name)

    def _require(self, condition: Term) -> None:
        """PyTorch throws if it doesn't hold."""
        self._m.assume(condition)

    def rank(self, handle: Value) -> Value:
        return self._with(handle, lambda it: it.shape.rank)

    def count(self, handle: Value) -> Value:
        return self._with(handle, lambda it: self._count(it.shape))

    def _count(self, shape: Shape) -> Term:
        shape.is_counted = True
        return shape.elements(self._m.path)

    def size(self, handle: Value, axis: Value) -> Value:
        return self._with(handle, lambda it: lists.size_of(self._m, it.shape, as_number(axis)))

    def sizes(self, handle: Value) -> Value:
        return self._with(handle, lambda it: it.shape.list)

    def stride(self, handle: Value, axis: Value) -> Value:
        def stride(tensor: Tensor) -> Term:
            return self._strides(tensor).size(tensor.shape.axis(as_number(axis)))

        return self._with(handle, stride)

    def strides(self, handle: Value) -> Value:
        return self._with(handle, lambda it: self._strides(it).list)

    def _strides(self, tensor: Tensor) -> Shape:
        if tensor.strides is None:
            tensor.strides = tensor.shape.strides(tensor.is_dense)
        tensor.strides.name = self._name
        return tensor.strides

    def type(self, handle: Value) -> Value:
        return self._with(handle, lambda it: it.type)

    def device(self, handle: Value) -> Value:
        return self._with(handle, lambda it: it.device)

    def is_defined(self, handle: Value) -> Value:
        def is_defined(tensor: Tensor) -> Value:
            if tensor.storage.shape:
                return TRUE
            answer = leaf(INPUT, BOOL, f"{self._name}.defined()")
            return self._m.results.setdefault((tensor.storage, "defined"), answer)

        return self._with(handle, is_defined)

    def data(self, handle: Value, element_bytes: Value) -> Value:
        pointer = self._with(handle, lambda it: self._data(it, as_number(element_bytes).integer))
        span, call = self._expr.span, self._users_call
        host_calls.note(self._m, span, host_calls.Callee.TORCH, DATA_OF, [pointer], call, handle)
        return pointer

    def _data(self, tensor: Tensor, element_bytes: int | None) -> Value:
        storage, path, type = tensor.storage, self._m.path, self._expr.type
        if element_bytes:
            self._table.note_use(tensor.type, element_bytes)
        if storage.given:
            return storage.given
        name = describe(self._users_call)
        if storage.shape is None:
            return storage.from_outside(name, type)
        element_bytes = element_bytes or self._table.known_bytes(path, tensor.type)
        count, device = storage.shape.elements(path), fixed_by(path, tensor.device)
        return storage.allocated(name, type, count, element_bytes, device)

    def list_item(self, items: Value, index: Value) -> Value:
        span = self._expr.span
        return each_way(items, lambda it: lists.item(self._m, it, as_number(index), span))

    def list_copy(self, items: Value, length: Value) -> Value:
        return each_way(items, lambda it: lists.copy(self._m, it, as_number(length)))

    def lists_equal(self, one: Value, length: Value, other: Value, other_length: Value) -> Value:
        shapes = self._shape(one, length), self._shape(other, other_length)
        return lists.are_equal(self._table, *shapes)

    def make(self, model: Value, sizes: Value, rank: Value, type: Value, device: Value) -> Value:
        shape = self._shape(sizes, rank)
        if isinstance(model, Term) and model.value == 0:
            return self._add(self._new(shape, None, type, device))
        return self._with(model, lambda it: self._add(self._new(shape, it, type, device)))

    def make_like(self, model: Value, type: Value, device: Value) -> Value:
        def like(tensor: Tensor) -> Value:
            new = self._new(tensor.shape, tensor, type, device)
            new.is_dense = tensor.is_dense
            # Ex) `x.to(kFloat)` is `x` itself if that is of floats.
            is_unseen = tensor.storage.shape is None and new.device is tensor.device
            new.storage.may_be_pinned |= tensor.storage.may_be_pinned or is_unseen
            return self._add(new)

        return self._with(model, like)

    def _new(self, shape: Shape, model: Tensor | None, type: Value, device: Value) -> Tensor:
        # Ex) `at::empty({0})` is handed to code that resizes it, or stands for no tensor.
        is_placeholder = shape.rank.value is not None and shape.elements().value == 0
        storage = Storage(shape, self._users_call.span)
        if is_placeholder:
            shape, storage = self._open_shape(), Storage()
        storage.may_be_pinned = as_number(device).integer == _PINNED_HOST
        own_type = _or_else(type, model.type if model else constant(scalar_types.FLOAT, INT))
        own_device = _or_else(device, model.device if model else constant(CPU, INT))
        return Tensor(shape, own_type, own_device, storage, is_dense=not is_placeholder)

    def over(self, memory: Value, sizes: Value, rank: Value, type: Value, device: Value) -> Value:
        tensor = self._new(self._shape(sizes, rank), None, type, device)
        tensor.storage.given = memory
        return self._add(tensor)

    def view(self, handle: Value, sizes: Value, rank: Value) -> Value:
        shape = self._shape(sizes, rank)

        def view(tensor: Tensor) -> Value:
            fitted = self._fitted(shape, tensor.shape)
            return self._add(
                Tensor(fitted, tensor.type, tensor.device, tensor.storage, tensor.is_dense)
            )

        return self._with(handle, view)

    def _fitted(self, new: Shape, old: Shape) -> Shape:
        """Return a view's shape with its -1 worked out, and require that the elements fit it."""
        sizes, path = new.all_sizes(), self._m.path
        if sizes is None and new.count is None and not new.sizes and not new.factors:
            new.count = old.elements(path)
        elif sizes and any(size.value == -1 for size in sizes):
            others = product_of(size for size in sizes if size.value != -1)
            count, divisor = exact_quotient(self._count(old), others)
            if divisor is not ONE:
                self._require(is_multiple(count, divisor))
            rest = build.binary("/", LONG, count, divisor)
            return Shape.listed(new.name, [rest if size.value == -1 else size for size in sizes])
        elif old.count is None and old.rank.value is None:
            old.viewed = path, new.elements(path)
        elif old.is_counted:
            counts = exact_quotient(old.elements(path), new.elements(path))
            self._require(build.compare("==", *counts))
        return new

    def rearranged(self, handle: Value) -> Value:
        def rearranged(tensor: Tensor) -> Value:
            shape = Shape(describe(self._users_call))
            shape.count = tensor.shape.elements(self._m.path)
            new = self._add(Tensor(shape, tensor.type, tensor.device, tensor.storage))
            # Ex) `x.t().size(0)`, written twice, is one size.
            return self._m.results.setdefault((tensor.storage, tensor.shape, shape.name), new)

        return self._with(handle, rearranged)

    def with_size(self, handle: Value, axis: Value, size: Value) -> Value:
        def with_size(tensor: Tensor) -> Value:
            name = describe(self._users_call)
            shape = tensor.shape.with_size(name, as_number(axis), as_number(size))
            return self._add(Tensor(shape, tensor.type, tensor.device, Storage()))

        return self._with(handle, with_size)

    def become(self, handle: Value, other: Value) -> Value:
        self._table.replace(self._m, handle, self._with(other, self._add))
        return NULL

    def type_bytes(self, type: Value) -> Value:
        size_bytes = self._table.element_bytes(
            self._m.path, as_number(type), describe(self._users_call)
        )
        return constant(size_bytes.integer, LONG, SIZEOF) if size_bytes.integer else size_bytes

    def dispatch(self, type: Value, *candidates: Value) -> Value:
        """A type that is not among the candidates is stood in for by one of its size."""
        allowed = self._table.allowed_types(self._m.path, as_number(type))
        sizes = [ELEMENT_BYTES.get(each) for each in allowed]
        types = [it for each in candidates if (it := as_number(each).integer) in ELEMENT_BYTES]
        fitting = [it for it in types if it in allowed] + [
            it for it in types if ELEMENT_BYTES[it] in sizes
        ]
        if not fitting:
            return constant(-1, INT)
        self._table.note_use(as_number(type), ELEMENT_BYTES[fitting[0]])
        return constant(fitting[0], INT)

    def dispatch_each(self, type: Value, *candidates: Value) -> Value:
        term = build.without_casts(as_number(type))
        allowed = self._table.allowed_types(self._m.path, term)
        types = [it for each in candidates if (it := as_number(each).integer) in allowed]
        firsts = {ELEMENT_BYTES[it]: it for it in reversed(types) if it in ELEMENT_BYTES}
        if len(firsts) < 2 or self._may_be_restricted(term):
            return self.dispatch(type, *candidates)
        chosen = constant(-1, INT)
        for size_bytes, candidate in firsts.items():
            tests = [build.compare("==", term, constant(candidate, INT))]
            # Ex) `x.element_size()`, asked before the dispatch
            if asked := self._table.type_bytes.get(term):
                tests.append(build.compare("==", asked, constant(size_bytes)))
            chosen = build.select(build.all_of(tests), constant(candidate, INT), chosen)
            self._table.note_use(term, size_bytes)
        return chosen

    def _may_be_restricted(self, type: Term) -> bool:
        """Ex) `x.data_ptr<float>()` throws for other types, and so may an unseen `check(x)`."""
        calls = (it for it in self._m.trace.events if isinstance(it, host_calls.HostCall))
        has_unseen = any(it.callee is host_calls.Callee.UNSEEN for it in calls)
        return has_unseen or len(self._table.used_as.get(type, ())) == 1


def _or_else(given: Value, default: Term) -> Term:
    """Ex) a type that options may or may not name."""
    term = as_number(given, INT)
    if term.op == "select":
        return build.select(term.args[0], *(_or_else(arm, default) for arm in term.args[1:]))
    if term.integer == _PINNED_HOST:
        return constant(CPU, INT)
    return default if term.integer == _AS_BEFORE else build.without_casts(term)
