"""Time and memory beside the peers: python -m benchmarks.speed [PART ...]

Run it with nothing else on the machine.
"""

from benchmarks.reporting import asked_parts
from benchmarks.speed import building, commands, growth, million, queries

PARTS = {
    "queries": queries.measure,
    "indexing": building.indexing,
    "training": building.training,
    "commands": commands.measure,
    "growth": growth.measure,
    "million": million.measure,
}

if __name__ == "__main__":
    for name in asked_parts(__doc__, [*PARTS]):
        PARTS[name]()
