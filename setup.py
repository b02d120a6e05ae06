import shutil
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_py import build_py


class BuildWithSources(build_py):
    """`export` needs the C sources, so a wheel carries them. A checkout reads its own."""

    def run(self):
        super().run()
        packaged = Path(self.build_lib, "pyart_stream/bridge/c")
        shutil.rmtree(packaged, ignore_errors=True)
        for folder in () if self.editable_mode else ("csrc", "firmware_bridge"):
            shutil.copytree(
                folder, packaged / folder, ignore=shutil.ignore_patterns("host", "ports")
            )


setup(
    cffi_modules=["build_core.py:builder"],
    ext_modules=[
        Extension(
            "pyart_stream._core._samples", ["pyart_stream/_core/samples.c"], py_limited_api=True
        )
    ],
    cmdclass={"build_py": BuildWithSources},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
