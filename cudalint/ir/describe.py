"""Short names for expressions. The source text won't do: in a macro it is the macro's use."""

from __future__ import annotations

from cudalint.ir import expressions as ex


def describe(expr: ex.Expr) -> str:
    match expr:
        case ex.Var():
            return expr.variable.name
        case ex.Const():
            return str(expr.value)
        case ex.Text():
            return f'"{expr.value[:30]}"'
        case ex.FunctionRef():
            return expr.function.name
        case ex.This():
            return "this"
        case ex.Member():
            return _owner(expr.base) + expr.field.name
        case ex.Index():
            return f"{describe(expr.base)}[{describe(expr.index)}]"
        case ex.Deref():
            return f"*{describe(expr.pointer)}"
        case ex.Unary():
            return expr.op + describe(expr.operand)
        case ex.Cast() | ex.AddressOf():
            return describe(expr.operand)
        case ex.Call():
            return _describe_call(expr)
    return "..."


def _describe_call(call: ex.Call) -> str:
    name, args = describe(call.callee), ", ".join(map(describe, call.args))
    if call.receiver is None:
        return f"{name}({args})"
    if name == "operator[]":
        return f"{describe(call.receiver)}[{args}]"
    if name.startswith("operator"):
        return describe(call.receiver)
    return f"{_owner(call.receiver)}{name}({args})"


def _owner(base: ex.Expr) -> str:
    if isinstance(inner := bare(base), ex.Member) and not inner.field.name:  # a base class
        return _owner(inner.base)
    base = bare(base)
    if not isinstance(base, ex.Deref):
        return f"{describe(base)}."
    return "" if isinstance(bare(base.pointer), ex.This) else f"{describe(base.pointer)}->"


def bare(expr: ex.Expr) -> ex.Expr:
    """Return an expression without the casts around it."""
    while isinstance(expr, ex.Cast):
        expr = expr.operand
    return expr
