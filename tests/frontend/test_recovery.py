"""Source with errors: nothing is invented, nothing vanishes unseen, and launches are kept."""

import pytest
from lowered import body, function, nodes, program, show, variables

from cudalint.frontend.parser import ParseError
from cudalint.ir.expressions import Const, Launch, Unknown
from cudalint.ir.statements import Lost

KERNEL = "__global__ void k(int *p, int n) {}"


@pytest.mark.parametrize("qualifier", ["", "__global__"])
@pytest.mark.parametrize(
    ("declarations", "array"),
    [
        ("", "Foo a[8]"),
        ("", "float a[NOPE]"),
        ("typedef Foo F;", "F a[8]"),
        ("struct S { Foo x; float y[4]; };", "S a[4]"),
        ("typedef Foo F; struct S { F x; };", "S a[4]"),
        ("typedef Foo F;", "float a[sizeof(F)]"),
        ("typedef Foo F; const int N = sizeof(F) * 2;", "float a[N]"),
        ("enum { FIRST = NOPE, SECOND };", "float a[SECOND]"),
        ("struct S : Missing { float y; };", "S a[4]"),
    ],
)
def test_no_size_is_invented(qualifier, declarations, array):
    found = function(f"{declarations}\n{qualifier} void f() {{ {array}; float sound[2]; }}")
    sizes = {name: variable.type.size_bytes for name, variable in variables(found).items()}
    assert (sizes.get("a"), sizes["sound"]) == (None, 8)


def test_no_constant_is_invented():
    found = function("typedef Foo F; enum { A = NOPE, B }; void f(int n) { n = sizeof(F) + B; }")
    assert nodes(found, Const) == []


def test_an_undeclared_call_keeps_its_arguments():
    assert body("MUST(cudaFree(p), n);") == "?MUST(cudaFree(void*(p)), n)"


def test_a_call_with_an_unknown_argument_is_still_a_call():
    assert body("g(nope(), 1);", "void g(int, long, int = 2);") == "g(?nope(), 1, 2)"


def test_a_call_of_a_missing_member_is_not_a_call_of_its_object():
    assert body("n = g().nope();", "int2 g();") == "n = ?nope(g())"


def test_a_dropped_statement_is_shown_in_its_place():
    found = function("void f(int n, int m) { m = 1; for (auto x : nope) n += x; m = 2; }")
    assert show(found.body) == "{m = 1; Lost(for (auto x : nope) n += x;); m = 2}"
    assert found.params[0] in nodes(found, Lost)[0].variables


@pytest.mark.parametrize(
    "statement",
    ["if (n) n = nope;", "for (; n < 9; n += nope) {}", "int a = nope;", "BROKEN();", "n = &&n;"],
)
def test_nothing_is_dropped_unseen(statement):
    source = (
        f"#define BROKEN() do {{ n = 1; n = nope; }} while (0)\nvoid f(int n) {{ {statement} }}"
    )
    assert nodes(function(source), Lost | Unknown)


def test_a_lost_statement_names_only_its_own_function_s_variables():
    found = program("""
        template <int N> __global__ void k() { __shared__ int s[N]; for (int x : nope) s[x] = 0; }
        void f() { k<1><<<1, 1>>>(); k<2><<<1, 1>>>(); }
    """)
    for kernel in found.kernels:
        assert nodes(kernel, Lost)[0].variables == [variables(kernel)["s"]]


def test_an_error_elsewhere_loses_nothing_here():
    source = """
        #define NOTHING(x)
        #define EACH(i, n) for (int i = 0; i < (n); i++)
        Foo broken;
        template <class T> void f(T *p, int n) {
          NOTHING(n);
        #if 0
          p[0] = 1;
        #endif
          EACH(i, n) {
            p[i] += 1;
          }
          p = new T[n];
          if (n) n = 1; else { n = 2; }
        }
        template void f(int *, int);
    """
    assert nodes(function(source), Lost | Unknown) == []


@pytest.mark.parametrize(
    "launch",
    [
        "k<<<n, 32>>>(p, nope);",
        "k<<<n, 32>>>(p, nope());",
        "k<<<n, 32, 0, some::stream()>>>(p, n);",
        'k<<<n, 32>>>("mismatch", n);',
        "k << < n, 32 >> > (p, n);",
        "if (n) k<<<n, 32>>>(n, p); else n = 1;",
    ],
)
def test_a_launch_survives(launch):
    [found] = nodes(function(f"{KERNEL} void f(int n, int *p) {{ {launch} }}"), Launch)
    assert (
        show([found.kernel, found.grid, found.block]) == "[k, dim3(u32(n), 1, 1), dim3(32, 1, 1)]"
    )
    assert len(found.args) == 2


def test_a_launch_survives_its_arguments():
    [found] = nodes(function(f"{KERNEL} void f() {{ k<<<2, 32>>>(nope<int>, 2); }}"), Launch)
    assert (show(found.kernel), show(found.grid), found.args) == ("k", "dim3(2, 1, 1)", None)


@pytest.mark.parametrize("member", ["pool::buffer<int> *", "std::shared_ptr<pool::buffer>"])
def test_a_member_from_a_missing_library_does_not_cost_the_others(member):
    found = program(f"""
        {KERNEL}
        struct Table {{ int rows; {member} storage; }};
        void f(const Table &table) {{ k<<<table.rows, 32>>>(0, 1); }}
    """)
    [launch] = nodes(found.functions, Launch)
    assert "rows" in show(launch.grid)
    assert "?" not in show(launch.grid)


def test_a_launch_of_an_undeclared_kernel():
    [found] = nodes(function("void f(int n) { gone<<<2, 32>>>(n); }"), Launch)
    assert (found.kernel_name, type(found.kernel), show(found.args)) == ("gone", Unknown, "[n]")


def test_a_kernel_with_a_parameter_of_unknown_type_is_launched():
    source = "__global__ void k(Foo x, int n) {} void f(Foo x) { k<<<1, 2>>>(x, 3); }"
    [found] = nodes(function(source), Launch)
    assert found.kernel.function.params[0].type.size_bytes is None
    assert show(found.args) == "[x, 3]"


@pytest.mark.parametrize(
    "statement",
    ["mystery(p[0]);", "T y = other(p);", "auto y = other(p);", "p->x = 1;", "int y = p[0].x;"],
)
def test_an_error_does_not_cost_the_instantiation(statement):
    source = f"""
        template <class T> __global__ void k(T *p) {{ __shared__ T s[8]; {statement} s[0] = 1; }}
        void f(double *p) {{ k<<<1, 1>>>(p); }}
    """
    kernel = function(source, "k")
    assert (kernel.signature, variables(kernel)["s"].type.size_bytes) == ("k<double>", 64)
    assert len(nodes(kernel, Lost | Unknown)) == 1


def test_a_statement_that_starts_in_an_argument_goes_with_its_macro():
    source = """
        #define CALL(function, ...) function(0, __VA_ARGS__)
        struct Plain {};
        template <class T> void f(T *p) { CALL(T::missing, (p), p); }
        template void f(Plain *);
        __global__ void k() { int a = 1; }
    """
    assert show(function(source, "k").body) == "{let a = 1}"


@pytest.mark.parametrize("heading", ["__global__ void BOUNDS(128) k()", "API __global__ void k()"])
def test_an_unknown_macro_does_not_cost_the_kernel(heading):
    assert show(program(heading + " { int a = 1; }").kernels[0].body).endswith("let a = 1}")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\x7fELF\x02\x01\x01" + "\0" * 100, "not a text file"),
        ("nope<1, 2> x = nope{} __global__ void k() {}", "none of its kernels"),
        ("int x = " + "(" * 300 + "1" + ")" * 300 + ";", "nested too deeply"),
    ],
)
def test_what_cannot_be_analysed_is_an_error(text, reason):
    with pytest.raises(ParseError, match=reason):
        program(text)
