"""The time and memory of a whole process."""

import os
import subprocess
import sys
import time


def measure_command(*command: str, stderr: int | None = None) -> tuple[dict[str, float], str]:
    """The cost of a program, and what it printed. Memory is the peak resident size."""
    # A child's peak starts from its parent's, so a small process in between does the measuring.
    watched = [sys.executable, __file__, *command]
    output = subprocess.run(
        watched, check=True, stdout=subprocess.PIPE, stderr=stderr, text=True, errors="replace"
    ).stdout
    printed, _, figures = output.rpartition("\n")
    seconds, megabytes = map(float, figures.split())
    return {"seconds": round(seconds, 2), "peak MB": round(megabytes, 1)}, printed


def measure_process(*arguments: str) -> dict[str, float]:
    """Run Python with these arguments."""
    return measure_command(sys.executable, *arguments)[0]


if __name__ == "__main__":
    started = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:])
    _, status, usage = os.wait4(child.pid, 0)
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"\n{time.perf_counter() - started}", usage.ru_maxrss * unit / 1e6, end="")
    sys.exit(os.waitstatus_to_exitcode(status))
