from setuptools import setup

setup(
    cffi_modules=["build_core.py:builder"],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
