"""Sound source lowers to the IR that the evaluator expects."""

import pytest
from lowered import body, function, nodes, show, variables

from cudalint.ir.expressions import Call, Const, Lambda
from cudalint.ir.program import Storage
from cudalint.ir.statements import UNROLL_FULLY, Asm, Declare, Loop


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("n = 2 * 8 + 1;", "n = 17"),
        ("n = 1000 / 3;", "n = (1000 / 3)"),
        ("n = 64 >> 2;", "n = (64 >> 2)"),
        ("n = 65536 * 65536;", "n = (65536 * 65536)"),
        ("n = (1, 2);", "n = (1 , 2)"),
        ("const int a = 8; n = a;", "let a = 8; n = 8"),
        ("const int a = 9 / 2, b = a; n = b;", "let a = (9 / 2); let b = a; n = b"),
        ("int a = 8; n = a;", "let a = 8; n = a"),
        ("n++; --n; n <<= 2;", "n += 1; n -= 1; n <<= 2"),
        ("p[n + 1u] = n;", "p[(u32(n) + 1)] = n"),
        ("(float &)n = 1; (float)n;", "f32&(n) = 1.0; f32(n)"),
        ("int a[2][2] = {1, 2, 3};", "let a = {0: 1, 4: 2, 8: 3}"),
        ("dim3 a[] = {{1, 2}, 3};", "let a = {0: dim3(1, 2, 1), 12: dim3(3, 1, 1)}"),
        ("for (n = 0;;) break;", "{n = 0; Loop(Break())}"),
        ("for (;; n++) break;", "Loop(Break(), n += 1)"),
        ("if (int t = n; t > 2) n = 1;", "{let t = n; If((t > 2), n = 1)}"),
        ("if (n = 1; n > 2) n = 3;", "{n = 1; If((n > 2), n = 3)}"),
        ("if (n > 1) n = 2; else n = 3;", "If((n > 1), n = 2, n = 3)"),
        (
            "switch (int t = n; t) { case 1: case 2: break; default: n = 0; }",
            "{let t = n; Switch(t, [Case(1, []), Case(2, [Break()]), Case([n = 0])])}",
        ),
        ("try { n = 1; } catch (...) { n = 2; }", "{n = 1}"),
        ("n = ({ int t = 2; t; });", "n = BlockValue({let t = 2}, t)"),
        ("p = new int[n]; p = new int(4);", "p = New(i32, u64(n)); p = New(i32, 4)"),
        ("new (p) int(7);", "BlockValue({let __place = i32*(void*(p)); *__place = 7}, __place)"),
        ("int a[n];", "Declare(a, u64(n))"),
        ('bool b = n && "why";', "let b = (bool(n) && 1)"),
        ("min(n, 2ul);", "min<int, unsigned long, unsigned long>(n, 2)"),
        ("again: goto again;", "Label(again); Goto(again)"),
    ],
)
def test_statement(source, expected):
    assert body(source) == expected


@pytest.mark.parametrize(
    ("declarations", "source", "expected"),
    [
        ("constexpr int N = 1000 / 3; enum { E = 4 };", "n = N + E;", "n = 337"),
        ("int g(int a, int b = 7);", "g(n);", "g(n, 7)"),
        ("struct S { int a, b = 5; };", "S s{1};", "let s = {0: 1, 4: 5}"),
        ("struct S { int a, b = 5; };", "S s;", "let s = Construct([], [[b, 5]])"),
        ("struct S { int a, b; } s;", "S t = s; t = s;", "let t = s; t = s"),
        ("struct S { union { int a; }; int b; };", "S s{.a = 1, .b = 2};", "let s = {0: 1, 4: 2}"),
        ("struct S { int operator()(int); } s;", "s(n);", "s.operator()(n)"),
        ("struct S { operator int(); } s;", "n = s;", "n = s.operator int()"),
        ("struct S { virtual void g(int); } *s;", "s->g(n);", "?g(AddressOf(*s), n)"),
        ("struct A { int a; }; struct B : A {} b;", "n = b.a;", "n = A&(b).a"),
        ("struct A { int a; }; struct B { int b; }; struct C : A, B {} c;", "c.b;", "B&(c.).b"),
        ("struct B { int b; }; struct C : virtual B {} c;", "c.b;", "?(c).b"),
        ("struct S { operator int(); } s;", "int a[] = {s};", "let a = {0: ?(s)}"),
        ("int2 v;", "auto [a, b] = v;", "let [a, b] = v; let a = [a, b].x; let b = [a, b].y"),
        ("void g(int);", "auto h = &g; h(n); (*h)(n);", "let h = g; h(n); h(n)"),
    ],
)
def test_statement_with_declarations(declarations, source, expected):
    assert body(source, declarations) == expected


def test_sizeof_is_remembered_through_a_constant():
    found = function("const int B = 4 * sizeof(float); void f(int n) { n = B; n = 16; }")
    assert [(c.value, c.from_sizeof) for c in nodes(found, Const)] == [(16, True), (16, False)]


def test_a_parameter_written_as_an_array_is_a_pointer():
    found = function("void f(float a[8]) { auto q = a; *(a + 1) = q[2]; }")
    assert [show(found.params[0].type), show(variables(found)["q"].type)] == ["f32*", "f32*"]
    assert show(found.body) == "{let q = a; *(a + 1) = q[2]}"


def test_a_prototype_and_its_definition_are_one_function():
    caller = function("int g(int); int f() { return g(1); } int g(int x) { return x; }")
    callee = nodes(caller, Call)[0].callee.function
    assert callee.body.body[0].value.variable is callee.params[0]


def test_a_constructor_initialises_bases_and_members_first():
    source = """
        struct Base { int a; Base(int a) : a(a) {} };
        struct S : Base { int b = 2, c; S(int n) : Base(n), c(n) { c++; } };
    """
    expected = "{Base&(*this) = Base(n); *this.b = 2; *this.c = n; *this.c += 1}"
    assert show(function(source, "S").body) == expected


def test_a_base_that_is_a_template_argument():
    source = """
        struct A { int a; };
        struct Extra { int e; };
        template <class Base> struct Mixed : Base, Extra {};
        struct S : Mixed<A> { int f() { return a; } };
    """
    assert show(function(source).body) == "{Return(*this.a)}"


def test_a_lambda_shares_its_function_s_variables():
    found = function("void f(int a, int b) { auto g = [=, &b] { return a + b; }; }")
    [closure] = nodes(found, Lambda)
    assert closure.copies == [found.params[0]]
    assert closure.function.body.body[0].value.right.variable is found.params[1]


def test_a_generic_lambda_is_named_by_its_calls():
    found = function("void f() { auto g = [](auto x) { return x; }; g(1.0f); }")
    assert nodes(found, Lambda)[0].function is None
    assert show(nodes(found, Call)[0].callee.function.params[0].type) == "f32"


def test_range_for_over_an_array():
    [loop] = nodes(function("void f() { int a[4]; for (int &x : a) x = 0; }"), Loop)
    assert show(loop) == "Loop((__begin1 < __end), {let x = *__begin1; x = 0}, __begin1 += 1)"


def test_range_for_over_a_template_s_own_iterators():
    source = """
        template <class T> struct Range {
          struct It { T at; T operator*() { return at; } void operator++() { ++at; }
                      bool operator!=(const It &end) const { return at < end.at; } };
          It begin() { return {0}; }
          It end() { return {9}; }
        };
        void f() { for (int i : Range<int>{}) {} }
    """
    [loop] = nodes(function(source), Loop)
    assert (
        show([loop.condition, loop.step]) == "[__begin1.operator!=(__end), __begin1.operator++()]"
    )


def test_if_constexpr_keeps_the_branch_taken():
    source = """
        template <int N> void f(int n) { if constexpr (N / 2 > 1) n = 1; else n = 2; }
        template void f<2>(int);
    """
    assert show(function(source).body) == "{{n = 2}}"


def test_unroll_counts():
    source = """
        template <int N> __global__ void f() {
          constexpr int TWO = 2;
          #pragma unroll
          for (;;) {}
          #pragma unroll 1
          for (;;) {}
          #pragma unroll N
          for (;;) {}
          _Pragma("unroll TWO") while (true) {}
          for (;;) {}
        }
        template __global__ void f<8>();
    """
    assert [loop.unroll for loop in nodes(function(source), Loop)] == [UNROLL_FULLY, 1, 8, 2, None]


def test_asm_tells_outputs_from_inputs():
    source = '__global__ void f(int a, int b) { asm volatile("bar.sync %1;" : "=r"(a) : "r"(b)); }'
    assert show(nodes(function(source), Asm)) == "[Asm(bar.sync %1;, [a], [b])]"


def test_storage_and_alignment():
    source = """
        __global__ void f() {
          __shared__ __align__(32) char tile[8][2];
          extern __shared__ float rest[];
          static int calls;
          float local[3];
        }
    """
    found = variables(function(source)).values()
    assert [(v.storage, v.type.size_bytes, v.align_bytes) for v in found] == [
        (Storage.SHARED, 16, 32),
        (Storage.DYNAMIC_SHARED, None, None),
        (Storage.STATIC, 4, 4),
        (Storage.LOCAL, 12, 4),
    ]


def test_a_record_may_point_at_what_holds_it():
    source = "struct B; struct A { B *b; }; struct B { A a; int n; }; void f(A a) {}"
    holder = function(source).params[0].type.fields[0].type.target
    assert (holder.size_bytes, [field.offset_bytes for field in holder.fields]) == (16, [0, 8])


def test_spans_of_macros():
    source = (
        "#define TWICE 2 * n\n#define SAME(x) x\nvoid f(int n) { int a = TWICE, b = SAME(n + 1); }"
    )
    assert [d.init.span.text for d in nodes(function(source), Declare)] == ["TWICE", "n + 1"]


def test_a_long_chain_of_else_if_is_read_whole():
    chain = " else ".join(f"if (n == {it}) g();" for it in range(130))
    assert len(nodes(function(f"void g(); void f(int n) {{ {chain} }}"), Call)) == 130


def test_a_very_deep_expression_is_cut_off():
    assert "?(" in body("n = " + " + ".join(["n"] * 2000) + ";")


@pytest.mark.parametrize("attribute", ["[[noreturn]]", "__attribute__((noreturn))"])
def test_functions_that_never_return(attribute):
    calls = nodes(function(f"{attribute} void g(); void h(); void f() {{ g(); h(); }}"), Call)
    assert [call.callee.function.never_returns for call in calls] == [True, False]
