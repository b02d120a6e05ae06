"""Describes the extension module to cffi: every C file, and the marked part of each header."""

import re
import sys
from pathlib import Path

from cffi import FFI

CORE, BRIDGE = Path("csrc"), Path("firmware_bridge")
MARKED = re.compile(r"/\* cdef-begin \*/(.*?)/\* cdef-end \*/", re.DOTALL)

headers = sorted(CORE.rglob("*.h"), key=lambda path: (len(path.parts), path))
headers += sorted(BRIDGE.glob("*.h"))
declared = {path: found for path in headers if (found := MARKED.findall(path.read_text("utf-8")))}
# The host frames its requests, and works out a board's memory, with the board's own code.
sources = [BRIDGE / f"{name}.c" for name in ("link", "device", "front_ends")]
sources += [CORE / "art.c", *sorted(CORE.glob("kernels/*.c")), *sorted(CORE.glob("host/*/*.c"))]

builder = FFI()
builder.cdef("\n".join(part for parts in declared.values() for part in parts))
builder.cdef('extern "Python" void art_python_fetch(void *, uint16_t, void *);')
builder.set_source(
    "pyart_stream._core._art",
    "\n".join(f'#include "{path.as_posix()}"' for path in declared),
    sources=[path.as_posix() for path in sources],
    depends=[path.as_posix() for path in [*headers, *sorted(CORE.glob("*/**/*.c"))]],
    include_dirs=[".", str(CORE)],
    extra_compile_args=["/std:c11"] if sys.platform == "win32" else ["-O3", "-fvisibility=hidden"],
)
