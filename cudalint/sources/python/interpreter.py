"""Following a Python program, statement by statement, to the modules it compiles and launches.

Both sides of an open condition are followed and then merged. Functions are stepped into; those
that nothing calls are entry points, whose parameters are inputs.
"""

from __future__ import annotations

import ast
from collections import ChainMap, Counter
from collections.abc import Sequence

from cudalint.sources.python.arithmetic import formula
from cudalint.sources.python.expressions import Evaluator, binary, choose, combine, item, negation
from cudalint.sources.python.libraries import Libraries
from cudalint.sources.python.program import Program, changed_names
from cudalint.sources.python.text import Text
from cudalint.sources.python.values import (
    Call,
    Formula,
    Function,
    Kernel,
    Module,
    Scope,
    Unknown,
    Value,
    spoil,
)

_MAX_CALL_DEPTH = 8
_MAX_CALLS_OF_ONE_FUNCTION = 64


def interpret(program: Program) -> Libraries:
    interpreter = _Interpreter(program)
    interpreter.run()
    return interpreter.libraries


class _Interpreter:
    def __init__(self, program: Program) -> None:
        self.libraries = Libraries()
        self._program = program
        self._evaluator = Evaluator(program, self.libraries, self._call)
        self._evaluate = self._evaluator.evaluate
        self._waiting: dict[ast.AST, Function] = {}
        self._entered: Counter[ast.AST] = Counter()
        # For each call in progress, what it returns and under which condition.
        self._returns: list[list[tuple[bool | Formula, Value]]] = [[]]

    def run(self) -> None:
        self._block(self._program.tree.body, ChainMap({"__name__": Text.at("__main__", (1, 1))}))
        established: dict[int, list[Formula]] = {}  # by object, what its constructor checked
        while self._waiting:
            function = min(self._waiting.values(), key=self._turn)
            owner = id(function.bound[0]) if function.bound else 0
            self.libraries.entry += 1
            self.libraries.conditions = list(established.get(owner, ()))
            self._enter(function, None)
            if owner and _name(function) == "__init__":
                established[owner] = self.libraries.conditions

    def _turn(self, function: Function) -> tuple[bool, bool]:
        """Constructors first; last those that a caller may yet reach with real arguments."""
        return _name(function) != "__init__", _name(function) in self._program.called_names

    def _call(self, function: Function, call: Call) -> Value:
        is_too_deep = len(self._returns) > _MAX_CALL_DEPTH
        is_too_often = self._entered[function.node] >= _MAX_CALLS_OF_ONE_FUNCTION
        if is_too_deep or is_too_often or not self._evaluator.has_budget:
            return Unknown()
        return self._enter(function, call)

    def _enter(self, function: Function, call: Call | None) -> Value:
        node = function.node
        self._waiting.pop(node, None)
        self._entered[node] += 1
        scope = function.scope.new_child(self._parameters(function, call))
        before = list(self.libraries.conditions)
        self._returns.append([])
        body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
        falls_through = self._block(body, scope)
        returns = self._returns.pop() + ([(True, None)] if falls_through else [])
        if len(returns) > 1:
            self.libraries.conditions = before  # What the last path assumed is not so of the rest.
        result = returns[-1][1] if returns else Unknown()
        for test, value in reversed(returns[:-1]):
            result = choose(formula(test), value, result)
        return result

    def _parameters(self, function: Function, call: Call | None) -> dict[str, Value]:
        signature = function.node.args
        positional = [*signature.posonlyargs, *signature.args]
        defaults = [*[None] * (len(positional) - len(signature.defaults)), *signature.defaults]
        values: dict[str, Value] = {}
        for index, (parameter, default) in enumerate(
            zip(positional + signature.kwonlyargs, defaults + signature.kw_defaults, strict=True)
        ):
            name = parameter.arg
            if index < len(function.bound):
                values[name] = function.bound[index]
            elif call is None:
                # The default is one value that callers do pass, and so a true witness.
                usual = default and self._evaluate(default, function.scope)
                values[name] = usual if isinstance(usual, int | Text) else Unknown(name, True)
            else:
                fallback = self._evaluate(default, function.scope) if default else Unknown()
                place = index - len(function.bound) if index < len(positional) else None
                values[name] = call.get(place, name, fallback)
        return values | {
            rest.arg: Unknown() for rest in (signature.vararg, signature.kwarg) if rest
        }

    def _block(self, statements: Sequence[ast.stmt], scope: Scope) -> bool:
        """Returns whether control can reach the end."""
        return all(self._statement(statement, scope) for statement in statements)

    def _statement(self, node: ast.stmt, scope: Scope) -> bool:
        match node:
            case ast.Expr(expression):
                self._evaluate(expression, scope)
                return not _is_exit(expression)
            case ast.Assign(targets, expression):
                value = self._evaluate(expression, scope)
                for target in targets:
                    self._assign(target, value, scope)
            case ast.AnnAssign(target, value=ast.expr() as expression):
                self._assign(target, self._evaluate(expression, scope), scope)
            case ast.AugAssign(target, operator, expression):
                old, operand = self._evaluate(target, scope), self._evaluate(expression, scope)
                self._assign(
                    target, binary(operator, old, operand, self._program.position(target)), scope
                )
            case ast.Import() | ast.ImportFrom():
                _import(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                scope[node.name] = self._define(Function(node, scope))
            case ast.ClassDef():
                self._define_class(node, scope)
            case ast.Return(result):
                value = result and self._evaluate(result, scope)
                self._returns[-1].append((combine("&&", self.libraries.conditions), value))
                return False
            case ast.Raise() | ast.Break() | ast.Continue():
                return False
            case ast.Assert(test):
                return self._assume(self._evaluator.condition(test, scope))
            case ast.If(test, body, orelse):
                return self._branch(self._evaluator.condition(test, scope), body, orelse, scope)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, scope)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for context in items:
                    self._evaluate(context.context_expr, scope)
                    if context.optional_vars:
                        self._assign(context.optional_vars, Unknown(), scope)
                return self._block(body, scope)
            case ast.Try(body, handlers, orelse, finalbody):
                for handler in handlers:
                    self._maybe(handler.body, scope.new_child())
                return self._block([*body, *orelse], scope) & self._block(finalbody, scope)
            case ast.Match(cases=cases):
                for case in cases:
                    _forget(node, scope)
                    self._maybe(case.body, scope)
                _forget(node, scope)
            case _:
                _forget(node, scope)
        return True

    def _assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        is_compiled = isinstance(value, Kernel | Module)
        match target:
            case ast.Name(name) if name in self._program.volatile_names:
                scope.maps[-1][name] = scope[name] = value if is_compiled else Unknown(name)
            case ast.Name(name):
                if isinstance(value, Unknown):
                    value.label = value.label or name
                scope[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                is_plain = not any(isinstance(part, ast.Starred) for part in targets)
                for index, part in enumerate(targets):
                    self._assign(part, item(value, index) if is_plain else Unknown(), scope)
            case ast.Attribute(owner_node, name):
                owner = self._evaluate(owner_node, scope)
                if isinstance(owner, Kernel) and name == "max_dynamic_shared_size_bytes":
                    owner.allowed_shared_bytes = value
                elif isinstance(owner, Unknown):
                    is_steady = is_compiled or name not in self._program.volatile_attributes
                    owner.members[name] = value if is_steady else Unknown()
            case ast.Subscript(ast.Name(name), index_node):
                owner, key = scope.get(name), self._evaluate(index_node, scope)
                if isinstance(owner, dict) and isinstance(key, Text) and name in scope.maps[0]:
                    scope[name] = {**owner, key.value: value}
                elif isinstance(owner, tuple | dict):
                    spoil(scope, name)
            case ast.Starred(inner):
                self._assign(inner, Unknown(), scope)

    def _define(self, function: Function) -> Function:
        if function.node not in self._entered:
            self._waiting[function.node] = function
        return function

    def _define_class(self, node: ast.ClassDef, scope: Scope) -> None:
        """One object stands for the class and for every instance of it."""
        instance = Unknown("self")
        members = scope.new_child()
        for statement in node.body:
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                decorators = " ".join(map(ast.unparse, statement.decorator_list))
                bound = () if "staticmethod" in decorators else (instance,)
                members[statement.name] = self._define(Function(statement, scope, bound))
            else:
                self._statement(statement, members)
        for name, value in members.maps[0].items():
            is_steady = name not in self._program.volatile_attributes
            instance.members[name] = value if is_steady else Unknown()
        scope[node.name] = instance

    def _assume(self, test: bool | Formula) -> bool:
        if isinstance(test, Formula):
            self.libraries.conditions = [*self.libraries.conditions, test]
        return test is not False

    def _branch(
        self, test: bool | Formula, body: list[ast.stmt], orelse: list[ast.stmt], scope: Scope
    ) -> bool:
        if isinstance(test, bool):
            return self._block(body if test else orelse, scope)
        before, variables = self.libraries.conditions, scope.maps[0]
        start = dict(variables)
        ends = []
        for holds, statements in ((test, body), (negation(test), orelse)):
            variables.clear()
            variables.update(start)
            self.libraries.conditions = before
            self._assume(holds)
            if self._block(statements, scope):
                ends.append((self.libraries.conditions[len(before) :], dict(variables)))
        self.libraries.conditions = before
        if len(ends) == 1:
            self.libraries.conditions = before + ends[0][0]
            variables.clear()
            variables.update(ends[0][1])
        elif ends:
            (true_facts, if_true), (false_facts, if_false) = ends
            if len(true_facts) + len(false_facts) > 2:
                self._assume(combine("||", [combine("&&", true_facts), combine("&&", false_facts)]))
            for name, value in if_true.items():
                other = if_false.get(name, value)
                variables[name] = value if other is value else choose(test, value, other)
        return bool(ends)

    def _maybe(self, statements: list[ast.stmt], scope: Scope) -> None:
        """Follow statements that run under a condition that is not known, and drop it after."""
        before = self.libraries.conditions
        self._assume(formula(Unknown()))
        self._block(statements, scope)
        self.libraries.conditions = before

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, scope: Scope) -> bool:
        items = None if isinstance(node, ast.While) else self._evaluate(node.iter, scope)
        jumps = any(isinstance(part, ast.Break | ast.Continue) for part in ast.walk(node))
        if not isinstance(node, ast.While) and not jumps and self._evaluator.can_unroll(items):
            assert type(items) is tuple
            for value in items:
                self._assign(node.target, value, scope)
                if not self._block(node.body, scope):
                    return False
            return self._block(node.orelse, scope)
        _forget(node, scope)
        before = self.libraries.conditions
        if isinstance(node, ast.While):
            self._assume(self._evaluator.condition(node.test, scope))
        self._block(node.body, scope)
        self.libraries.conditions = before
        self._maybe(node.orelse, scope)
        _forget(node, scope)
        return True


def _forget(node: ast.stmt, scope: Scope) -> None:
    for name in changed_names(node):
        scope[name] = Unknown(label=name)


def _import(node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            scope[alias.asname or alias.name] = Unknown(f"{node.module}.{alias.name}")
        else:
            package = alias.name.partition(".")[0]
            scope[alias.asname or package] = Unknown(alias.name if alias.asname else package)


def _is_exit(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("exit", "quit", "sys.exit")


def _name(function: Function) -> str:
    return "" if isinstance(function.node, ast.Lambda) else function.node.name
