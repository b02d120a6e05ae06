"""The cffi binding: the only code that sees `ffi`, `lib` or a status code."""
