"""Describes the extension module to cffi: every C file, and the marked part of each header."""

import re
import sys
from pathlib import Path

from cffi import FFI

CORE = Path("csrc")
MARKED = re.compile(r"/\* cdef-begin \*/(.*?)/\* cdef-end \*/", re.DOTALL)

headers = sorted(CORE.rglob("*.h"), key=lambda path: (len(path.parts), path))
declared = {path: found for path in headers if (found := MARKED.findall(path.read_text("utf-8")))}

builder = FFI()
builder.cdef("\n".join(part for parts in declared.values() for part in parts))
builder.cdef('extern "Python" void art_python_fetch(void *, uint16_t, void *);')
builder.set_source(
    "pyart_stream._core._art",
    "\n".join(f'#include "{path.relative_to(CORE).as_posix()}"' for path in declared),
    sources=[path.as_posix() for path in sorted(CORE.rglob("*.c"))],
    depends=[path.as_posix() for path in headers],
    include_dirs=[str(CORE)],
    extra_compile_args=[] if sys.platform == "win32" else ["-O3", "-fvisibility=hidden"],
)
