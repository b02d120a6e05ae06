"""The example on the C API's page, built as that page says."""

import pytest

from tests.support.footprint import ROOT, STRICT, output_of
from tests.support.pages import code_block


@pytest.mark.slow
def test_the_documented_example_builds_with_cmake_and_runs(programs, tmp_path):
    programs("cmake", "make", "cc")
    (tmp_path / "pyart-stream").symlink_to(ROOT)
    (tmp_path / "example.c").write_text(code_block("c-api.md", "c"))
    (tmp_path / "CMakeLists.txt").write_text(code_block("c-api.md", "cmake"))
    output_of(
        "cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_C_FLAGS={' '.join(STRICT)}"
    )
    output_of("cmake", "--build", tmp_path / "build")
    assert output_of(tmp_path / "build/example") == "1\n"
