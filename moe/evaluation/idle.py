"""The memory that Python and the libraries take before any model is loaded."""

import platform
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version

from moe.storage.atomic import write_file
from moe.storage.cache import cache_folder

_PROBE = "import psutil, transformers.modeling_utils; print(psutil.Process().memory_info().rss)"


def idle_bytes() -> int:
    """Of a new process, as this one may hold anything. That takes seconds, so it is kept."""
    releases = platform.python_version(), version("torch"), version("transformers")
    path = cache_folder() / "idle" / "-".join(releases)
    with suppress(OSError, ValueError):
        return int(path.read_bytes())
    # -P: import nothing from the current folder.
    probe = subprocess.run([sys.executable, "-P", "-c", _PROBE], capture_output=True, check=True)
    size = int(probe.stdout.split()[-1])
    with suppress(OSError):
        write_file(path, [b"%d" % size])
    return size
