"""Stepping into functions and lambdas."""

from __future__ import annotations

from importlib import import_module

from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.program import Function
from cudalint.ir.types import (
    BOOL,
    VOID,
    ArrayType,
    PointerType,
    RecordType,
    ReferenceType,
    Type,
    referred,
)
from cudalint.symbolic.evaluate import (
    callables,
    cleanups,
    containers,
    host_calls,
    lost_statements,
    overrides,
    primitives,
    unwritten,
)
from cudalint.symbolic.evaluate.call_limits import (
    is_one_instantiation_too_many,
    late_recursion,
    may_enter,
)
from cudalint.symbolic.evaluate.expressions import pointer_value
from cudalint.symbolic.evaluate.machine import Frame, Machine, State
from cudalint.symbolic.evaluate.mathematics import computed
from cudalint.symbolic.evaluate.memory import load
from cudalint.symbolic.evaluate.undeclared import unknown_expression
from cudalint.symbolic.evaluate.unseen_code import Argument, call_unseen, lend
from cudalint.symbolic.evaluate.values import (
    NULL,
    Callee,
    Choice,
    Closure,
    Pointer,
    Value,
    choose,
    fresh,
    unknown,
)
from cudalint.symbolic.evaluate.variables import bind, new_local, scope
from cudalint.symbolic.terms.term import INPUT, opaque

# A call that took longer than this is not entered again, unless it does something with the GPU.
_TEDIOUS_STEPS = {False: 2_500, True: 6_000}
_NUMBER_BYTES = 16  # of the largest vector or complex number
# Primitives that few files need, by the start of their names. Each module is imported on first use.
_FAMILIES = {
    "__cudalint::tensor": "cudalint.symbolic.evaluate.tensors.primitives",
    "__cudalint::collective": "cudalint.symbolic.evaluate.collectives",
    "__cudalint::async": "cudalint.symbolic.evaluate.async_copies",
}


def call(m: Machine, expr: ex.Call) -> Value:
    result, is_place = _call(m, expr)
    return load(m, result, expr.type, expr.span) if is_place else result


def call_place(m: Machine, expr: ex.Call) -> Value:
    result, is_place = _call(m, expr)
    return result if is_place else new_local(m, "a temporary", expr.type, result)


def _call(m: Machine, expr: ex.Call) -> tuple[Value, bool]:
    callee = m.value(expr.callee)
    if isinstance(callee, Callee):
        is_place = isinstance(callee.function.result, ReferenceType)
        return _call_value(m, expr, callee), is_place
    return _call_value(m, expr, callee), False


def _call_value(m: Machine, expr: ex.Call, callee: Value) -> Value:
    if isinstance(callee, Choice):
        return m.branch(
            callee.test,
            lambda: _call_value(m, expr, callee.then),
            lambda: _call_value(m, expr, callee.otherwise),
        )
    function = callee.function if isinstance(callee, Callee | Closure) else None
    # Ex) `(layer.*step)(n)`, where `step` is the address of a virtual method
    is_virtual = function and function.override_in and not isinstance(expr.callee, ex.FunctionRef)
    if function and is_virtual and _has_known_override(m, expr):
        return _call_override(m, expr, function, m.place(expr.receiver or expr))
    if function is None or is_virtual:
        if _may_be_any_function(callee):
            m.trace.lost_calls.add(len(expr.args))
        return unknown_call(m, _not_followed(m, expr))
    this = callee if isinstance(callee, Closure) else None
    if expr.receiver is not None:
        receiver = m.value(expr.receiver) if function.is_lambda else m.place(expr.receiver)
        return invoke(m, expr, function, receiver, arguments(m, function, expr.args))
    return invoke(m, expr, function, this, arguments(m, function, expr.args))


def _may_be_any_function(callee: Value) -> bool:
    """Ex) not the null at the end of a table, nor what `dlsym` gives."""
    return unwritten.is_lost(callee.region) if isinstance(callee, Pointer) else callee is not NULL


def _not_followed(m: Machine, call: ex.Call) -> ex.Unknown:
    """A method that is not known may change its object."""
    objects = [call.receiver] if call.receiver else []
    parts = [ex.AddressOf(PointerType(it.type), it.span, it) for it in objects]
    named = m.frame.call if m.frame.is_stub and isinstance(m.frame.call, ex.Call) else call
    return ex.Unknown(call.type, named.span, [*parts, *call.args], describe(named.callee))


def _has_known_override(m: Machine, call: ex.Call) -> bool:
    """Look at the callee and the object in a rehearsal, as the call may have to stay unknown."""
    if m.on_device or call.receiver is None or not m.alive:
        return False
    before, was_rehearsing, events = State(m.path, m.memory), m.is_rehearsing, len(m.trace.events)
    m.resume(State(m.path, dict(m.memory)))
    m.is_rehearsing = True
    callee, receiver = m.value(call.callee), m.place(call.receiver)
    is_known = isinstance(callee, Callee) and overrides.is_known(m, callee.function, receiver)
    m.is_rehearsing = was_rehearsing
    del m.trace.events[events:]
    m.resume(before)
    return is_known


def _call_override(m: Machine, call: ex.Call, method: Function, receiver: Value) -> Value:
    if isinstance(receiver, Choice):
        return m.branch(
            receiver.test,
            lambda: _call_override(m, call, method, receiver.then),
            lambda: _call_override(m, call, method, receiver.otherwise),
        )
    override = overrides.chosen(m, method, receiver)
    if override is None:  # The program wouldn't go through a null pointer.
        m.abort()
    return invoke(m, call, override or method, receiver, arguments(m, method, call.args))


def arguments(m: Machine, function: Function, exprs: list[ex.Expr]) -> list[Argument]:
    args = []
    for index, expr in enumerate(exprs):
        type = function.params[index].type if index < len(function.params) else expr.type
        value = m.place(expr) if isinstance(type, ReferenceType) else pointer_value(m, expr)
        args.append(Argument(value, type, expr))
    return args


def invoke(
    m: Machine, call: ex.Expr, function: Function, this: Value | None, args: list[Argument]
) -> Value:
    """Call a function. The result of one that returns a reference is a place."""
    if function.never_returns:
        m.abort()
    if not m.alive:
        return unknown(function.result, "the result of a call that is never made")
    values = [arg.value for arg in args]
    if function.is_stub and not m.frame.is_stub:
        unwritten.to_library(m, call.span, function, this, args)
        if m.on_device:
            m.trace.intrinsics.setdefault(function.name, call.span)
        else:
            host_calls.of_library(m, call, function, this, values)
            m.waits += bool(m.threads) and callables.may_wait(function)
    is_skipped = is_one_instantiation_too_many(m, function, values)
    if is_skipped:
        m.miss(f"`{function.name}` has too many instantiations to follow")
        m.cut_short(next(iter(m.shared[function.origin])))
    elif function.body is None:
        if function.is_stub and (result := _built_in(m, call, function, args)) is not None:
            return result
    elif may_enter(m, call, function, values):
        steps, events = m.steps, m.events_seen
        result = enter(m, call, function, this, values)
        if function.result is VOID and not m.on_device:
            costs = m.shared.setdefault(function.origin, {})
            costs[function] = costs.get(function, 0) + m.steps - steps
        is_idle = m.on_device or m.events_seen == events
        if is_idle and m.steps - steps > _TEDIOUS_STEPS[m.on_device] * m.factor:
            if m.on_device and m.is_rehearsing and function not in m.not_entered:
                m.only_rehearsed[function] = m.steps - steps
            m.not_entered.add(function)
        return result
    if this is not None and not function.is_lambda:
        receiver = call.receiver if isinstance(call, ex.Call) and call.receiver else call
        type = ReferenceType(receiver.type, to_const=function.is_const)
        args = [Argument(this, type, receiver), *args]
    _run_callbacks(m, call, args)
    if m.on_device and function.is_stub and (this is None or function.name.startswith("operator")):
        args = [_only_read(m, arg) for arg in args]
    return call_unseen(m, call, function, args, is_skipped or function.body is not None)


def _only_read(m: Machine, arg: Argument) -> Argument:
    """Ex) `a[i] + b[i]` on halves takes references, but only to load the two numbers."""
    type = arg.type
    if not isinstance(type, ReferenceType) or not type.to_const:
        return arg
    # Ex) calling a `thrust::identity` loads nothing of it.
    if isinstance(type.target, RecordType) and not type.target.fields:
        return arg
    if isinstance(type.target, ArrayType) or not 0 < (type.target.size_bytes or 0) <= _NUMBER_BYTES:
        return arg
    return Argument(load(m, arg.value, type.target, arg.source.span), type.target, arg.source)


def _built_in(m: Machine, call: ex.Expr, function: Function, args: list[Argument]) -> Value | None:
    primitive = primitives.BY_NAME.get(function.name)
    if primitive:
        return primitive(m, call, [arg.value for arg in args])
    if function.name == "__cudalint::hand_over":
        return _hand_over(m, call, args)
    if function.name == "strlen":
        return containers.length_of_literal(m, args[0].value)
    name = function.name.rpartition("::")[2].partition("_")[2]
    if module := _FAMILIES.get(function.name.removesuffix(f"_{name}")):
        answer: Value = import_module(module).call(m, name, call, [arg.value for arg in args])
        return answer
    numbers = [
        load(m, value, type.target, call.span) if isinstance(type, ReferenceType) else value
        for value, type, _ in args
        if not isinstance(type, ReferenceType)
        or not isinstance(type.target, RecordType | ArrayType)
    ]
    is_place = isinstance(function.result, ReferenceType)
    result = computed(function.name, numbers, call.type) if len(numbers) == len(args) else None
    if function.name == "min":
        m.note_comparison(numbers)
    return new_local(m, "a temporary", call.type, result) if result and is_place else result


def _hand_over(m: Machine, call: ex.Expr, args: list[Argument]) -> Value:
    """The stub's parameters have no names that the user knows."""
    span, values = m.moment(call.span).span, [it.value for it in args]
    for closure in (it for it in values if isinstance(it, Closure)):
        lost_statements.run_later(m, closure)
    _run_callbacks(m, call, args)
    callables.note_handed(m, [it for it in values if not isinstance(it, Closure)])
    unwritten.to_unseen_code(m, values, span)
    for arg in args:
        lend(m, arg.value, arg.type, span)
    return NULL


def enter(
    m: Machine, call: ex.Expr | None, function: Function, this: Value | None, args: list[Value]
) -> Value:
    """Run a function's body, and merge the states in which it returns."""
    caller, path, aborts = m.frame, m.path, m.aborts
    is_users_call = call is not None and not caller.is_stub
    # Ex) on the host, the call of `std::for_each` is what leads to its lambda.
    leading = call if is_users_call else None if m.on_device else caller.call
    callers = caller.callers + ((leading.span,) if leading and not function.is_stub else ())
    m.frame = frame = Frame(function, call if is_users_call else caller.call, callers, len(m.loops))
    outer_doublings = m.doublings
    m.doublings += () if m.on_device or function.is_stub else late_recursion(m, function)
    m.frames.append(frame)
    frame.args, frame.this, frame.entry_path = args, this, path
    if function.is_extern_c and not m.on_device:
        m.trace.exported_calls.setdefault(function, []).append(args)
    with scope(m):
        if isinstance(this, Closure):
            frame.this, frame.bindings = this.this, dict(this.bindings)
            for variable, copy in this.copies.items():
                frame.bindings[variable] = new_local(
                    m, variable.name, referred(variable.type), copy
                )
        for param, arg in zip(function.params, args, strict=False):
            bind(m, param, arg)
        assert function.body is not None
        m.run(function.body)
        result = _join_returns(m, function.result)
        if isinstance(this, Closure) and not function.is_const and not m.on_device:
            _forget_changed_copies(m, this)
        if isinstance(call, ex.Call) and is_users_call and not m.on_device:
            for param, argument in zip(function.params, call.args, strict=False):
                if param.type is argument.type:
                    cleanups.end_argument(m, argument, param)
    m.frames.pop()
    m.frame, m.doublings = caller, outer_doublings
    if m.alive and m.aborts == aborts:
        m.path = path
    return result


def _forget_changed_copies(m: Machine, closure: Closure) -> None:
    """Ex) `[total = 0](int n) mutable { return total += n; }` keeps a state between its calls."""
    for variable, copy in closure.copies.items():
        place = m.frame.bindings[variable]
        if isinstance(place, Pointer) and m.memory.get(place.region, copy) is not copy:
            why = f"`{variable.name}`, which a lambda changes"
            closure.copies[variable] = unknown(referred(variable.type), why)


def _join_returns(m: Machine, type: Type) -> Value:
    result: Value | None = None
    for state, value in reversed(m.frame.returns):
        test = m.join(state)
        if test is None or result is None:
            result = value
        elif value is not None:
            result = choose(test, value, result)
    return (
        NULL
        if result is None and type.size_bytes is None
        else result or unknown(type, "the result of a call that is not followed")
    )


def unknown_place(m: Machine, expr: ex.Unknown) -> Value:
    result, is_place = _virtual_or_unknown(m, expr)
    return result if is_place else new_local(m, "a temporary", expr.type, result)


def unknown_value(m: Machine, expr: ex.Unknown) -> Value:
    result, is_place = _virtual_or_unknown(m, expr)
    return load(m, result, expr.type, expr.span) if is_place else result


def _virtual_or_unknown(m: Machine, expr: ex.Unknown) -> tuple[Value, bool]:
    call = expr.virtual
    if call and call.receiver and isinstance(call.callee, ex.FunctionRef):
        method = call.callee.function
        if _has_known_override(m, call):
            result = _call_override(m, call, method, m.place(call.receiver))
            return result, isinstance(method.result, ReferenceType)
        m.trace.called_unseen.add(method.name)
    return unknown_call(m, expr), False


def unknown_call(m: Machine, expr: ex.Unknown) -> Value:
    """Evaluate what the parser could not make out, and run the lambdas written in it."""
    for part in map(bare, expr.parts):
        if isinstance(part, ex.Lambda):
            _run_callbacks(m, expr, [Argument(m.value(part), part.type, part)])
        elif m.tensors and isinstance(part, ex.Var) and isinstance(part.type, RecordType):
            m.tensors.forget(m, part.variable.name, m.value(part), part.type)
    return unknown_expression(m, expr)


def _run_callbacks(m: Machine, call: ex.Expr, args: list[Argument]) -> None:
    """Unseen code may call the lambdas that it gets, with any arguments."""
    for value, type, _ in args if not m.on_device else ():
        if isinstance(type, ReferenceType) and isinstance(value, Pointer):
            value = m.memory.get(value.region, value)
        if isinstance(value, Closure) and value.function is None:
            lost_statements.generic_lambda(m, value)
        elif isinstance(value, Closure) and value.function and not value.function.is_device:
            _run_callback(m, call, value, value.function)


def _run_callback(m: Machine, call: ex.Expr, closure: Closure, function: Function) -> None:
    def run() -> None:
        if function.body and may_enter(m, call, function, []):
            args = inputs_for(function)
            m.trace.made_up.update(it.region if isinstance(it, Pointer) else it for it in args)
            enter(m, call, function, closure, args)

    path = m.path
    m.branch(opaque(BOOL, "whether a lambda is called"), run, lambda: None)
    m.path = path


def inputs_for(function: Function) -> list[Value]:
    return [fresh(INPUT, param.name, param.type) for param in function.params]
