import re
import shutil
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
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


class BuildForOlderPythons(build_ext):
    """Python 3.15 would add the platform to an abi3 file's name, and no earlier one finds that."""

    def get_ext_filename(self, fullname):
        return re.sub(r"\.abi3-[\w-]+\.so$", ".abi3.so", super().get_ext_filename(fullname))


wheel, samples = {}, {}
if not sysconfig.get_config_var("Py_GIL_DISABLED"):  # a free-threaded Python has no stable ABI
    wheel["py_limited_api"] = "cp310"
    samples = {"py_limited_api": True, "define_macros": [("Py_LIMITED_API", "0x030A0000")]}
if sysconfig.get_platform() == "linux-aarch64" and sys.maxsize < 2**32:
    # That names the kernel's CPU, and the pip of a 32-bit system would refuse the wheel.
    wheel["plat_name"] = "linux_armv7l"

setup(
    cffi_modules=["build_core.py:builder"],
    ext_modules=[
        Extension("pyart_stream._core._samples", ["pyart_stream/_core/samples.c"], **samples)
    ],
    cmdclass={"build_py": BuildWithSources, "build_ext": BuildForOlderPythons},
    options={"bdist_wheel": wheel},
)
