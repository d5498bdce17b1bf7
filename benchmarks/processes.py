"""The time and memory of a whole process."""

import os
import subprocess
import sys
import time


def measure_process(*arguments: str) -> dict[str, float]:
    """Run Python with these arguments. Memory is the peak resident size."""
    # A child's peak starts from its parent's, so a small process in between does the measuring.
    command = [sys.executable, __file__, sys.executable, *arguments]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, megabytes = map(float, output.split())
    return {"seconds": round(seconds, 2), "peak MB": round(megabytes)}


if __name__ == "__main__":
    started = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    unit = 1 if sys.platform == "darwin" else 1024
    print(time.perf_counter() - started, usage.ru_maxrss * unit / 1e6)
    sys.exit(os.waitstatus_to_exitcode(status))
