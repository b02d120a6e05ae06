"""Long work, done in a process of low priority. A thread would keep the stream waiting for the GIL.

`multiprocessing` would import the user's script again, or fork a process that has threads.
"""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ...streams.messages import InputError

_Result = TypeVar("_Result")
_NICENESS = 10
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; main()"


async def elsewhere(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Make the call in a new process, which ends if this is cancelled. Raises ValueError."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-W", "ignore", "-c", _START, *sys.path),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the run
    )
    try:
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
        output, _ = await process.communicate(pickle.dumps((function, arguments)))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise InputError("That failed. The server's terminal says why.")
    result: _Result
    result, refusal = pickle.loads(output)
    if refusal is not None:
        raise InputError(refusal)
    return result


def main() -> None:
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # the run was killed
        outcome = _outcome(*pickle.load(sys.stdin.buffer))
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            pickle.dump(outcome, output)


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, str | None]:
    try:
        return function(*arguments), None
    except (ValueError, OSError) as error:
        return None, str(error)
