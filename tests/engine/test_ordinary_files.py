"""The same program gives the same finding, however it was saved and wherever it lies."""

import os

import pytest
from programs import FAULTY, KERNEL, RULE, launching


def commented(comment):
    return FAULTY.replace("    fill<<<", f"/*{comment}*/ fill<<<").replace(
        "}\n\n", f"}}\n//{comment}\n"
    )


# Each comment is four characters long. In Shift-JIS and GBK, its last byte is a backslash.
SAVED = {
    "plain.cu": commented("size").encode(),
    "crlf.cu": commented("size").replace("\n", "\r\n").encode(),
    "cr.cu": commented("size").replace("\n", "\r").encode(),
    "bom.cu": commented("größ").encode("utf-8-sig"),
    "emoji.cu": commented("😀😀😀😀").encode(),
    "utf16.cu": commented("größ").encode("utf-16"),
    "utf16be.cu": ("\ufeff" + commented("größ")).encode("utf-16-be"),
    "latin1.cu": commented("maße").encode("latin-1"),
    "sjis.cu": commented("配列の表").encode("shift_jis"),
    "gbk.cu": commented("数组大小").encode("gbk"),
    "tabs.cu": commented("\t\t\t\t").encode(),
    "unended.cu": commented("size").rstrip().encode(),
    "UPPER.CU": commented("size").encode(),
    "a folder/größe 数.cu": commented("size").encode(),
}
SAVED["gbk.cu"] = SAVED["gbk.cu"].replace("小\n".encode("gbk"), "診\n".encode("gbk"))


def test_encodings_line_ends_and_names(cudalint, write):
    for name, data in SAVED.items():
        write(name, data)
    findings = cudalint("--format=json").json["findings"]
    assert sorted(it.pop("path").replace(os.sep, "/") for it in findings) == sorted(SAVED)
    places = {(it["rule"], it["line"], it["column"], it["message"]) for it in findings}
    assert len(places) == 1
    assert places.pop()[:2] == (RULE, 4)


def test_one_foreign_comment_in_a_long_file_joins_no_lines(cudalint, write):
    filler = "".join(f"constexpr int size_{number} = {number};\n" for number in range(500))
    text = filler + FAULTY.replace("    fill<<<", "    // 检查错误診\n    fill<<<")
    write("a.cu", text.encode("gbk"))
    assert [it["rule"] for it in cudalint("--format=json").json["findings"]] == [RULE]


def test_a_header_in_another_encoding(cudalint, write):
    write("k.cuh", ("// größe\n" + FAULTY).encode("utf-16"))
    write("a.cu", '#include "k.cuh"\n')
    assert cudalint().found == [("k.cuh", 5, RULE)]


def test_blanks_after_the_backslash_of_a_macro(cudalint, write):
    macro = "#define RUN(threads) \\  \n  k<<<1, threads>>>(); \\\t\n  k<<<2, threads>>>();\n"
    write("a.cu", f"__global__ void k() {{}}\n{macro}void run() {{ RUN(256) }}\n")
    result = cudalint("--format=json").json
    assert result["summary"]["launches_checked"] == result["summary"]["launches"] > 0
    assert result["unchecked"] == []


def test_spaced_chevrons(cudalint, write):
    write("a.cu", FAULTY.replace("<<<", "<< <").replace(">>>", ">> >"))
    assert cudalint().found == [("a.cu", 4, RULE)]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_symbolic_links_and_their_loops(cudalint, write, tmp_path):
    write("src/a.cu", launching(2048, f'#include "loop.h"\n{KERNEL}'))
    (tmp_path / "src" / "up").symlink_to(tmp_path)
    for name, target in (("loop.cu", "loop.cu"), ("loop.h", "loop.h"), ("same.cu", "a.cu")):
        (tmp_path / "src" / name).symlink_to(target)
    assert cudalint().found == [("src/a.cu", 5, RULE)]


def test_gitignore_holds_for_walks_but_not_for_named_files(cudalint, write):
    write(".gitignore", "build/\n")
    write("build/a.cu", FAULTY)
    assert cudalint().returncode == 0
    assert cudalint("build/a.cu").returncode == 1
