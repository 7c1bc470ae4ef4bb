"""Members and globals that another file of the project sets."""

import pytest
from call_layouts import KERNEL

from cudalint.sources.mentions import Mentions

HEADER = """#include <memory>
#include <string>
struct Layer {
  Layer(int n);
  void resize(int n);
  void run(float *v);
  int width;
  float *own;
  std::string name;
};
"""
TRUNCATING = "void Layer::run(float *v) { kernel<<<width / 256, 256>>>(v, width); }\n"
UNGUARDED = """__global__ void clear(float *v) { v[blockIdx.x * 256 + threadIdx.x] = 0; }
void Layer::run(float *) { clear<<<(width + 255) / 256, 256>>>(own); }
"""
PADDING = 'Layer::Layer(int n) : width((n + 255) / 256 * 256), name("layer") {}\n'
CHECKING = "void Layer::resize(int n) { if (n % 256) throw n; width = n; }\n"
ALLOCATING = "Layer::Layer(int n) : width(n) {{ cudaMalloc(&own, {} * sizeof(float)); }}\n"


@pytest.fixture
def findings(cudalint, write):
    def lint(launcher, setters, header=HEADER):
        write("Makefile", "")
        write("layer.h", header)
        write("layer.cu", f'#include "layer.h"\n{KERNEL}{launcher}')
        write("layer.cpp", f'#include "layer.h"\n{setters}')
        result = cudalint("layer.cu", "--format=json").json
        assert result["unchecked"] == [] or launcher is UNGUARDED
        return [it["rule"] for it in result["findings"]]

    return lint


@pytest.mark.parametrize(
    ("setters", "rules"),
    [
        (PADDING, []),
        (CHECKING, []),
        (PADDING + CHECKING, []),
        (PADDING.replace("256", "128"), ["truncated-grid"]),
        (PADDING + "void Layer::resize(int n) { width = n; }\n", ["truncated-grid"]),
        ("", ["truncated-grid"]),
    ],
)
def test_a_size_keeps_to_what_all_its_setters_make_sure_of(findings, setters, rules):
    assert findings(TRUNCATING, setters) == rules


@pytest.mark.parametrize(
    ("count", "rules"), [("(n + 255) / 256 * 256", []), ("n", ["missing-bounds-guard"])]
)
def test_a_buffer_has_the_size_that_its_constructor_gave_it(findings, count, rules):
    assert findings(UNGUARDED, ALLOCATING.format(count)) == rules


def test_a_member_of_a_hidden_implementation(findings):
    header = HEADER + "struct Net { Net(int n); void step(float *); std::unique_ptr<Layer> only; };"
    setters = (
        "Layer::Layer(int) : width(0) {}\n"
        "Net::Net(int n) : only(new Layer(0)) { only->width = (n + 255) / 256 * 256; }\n"
        "void Net::step(float *v) { only->run(v); }\n"
    )
    assert findings(TRUNCATING, setters, header) == []


def test_a_local_of_the_same_name_sets_no_member():
    code = b"""void draw(Layer &a) { int width = 1; width = 2; a.width = 3; }
void Layer::resize(int n) { width = n; }
"""
    assert Mentions(code).settings("width") == [code.index(b"width = 3"), code.index(b"width = n")]
