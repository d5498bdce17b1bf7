"""Where downloads and the sample's model are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("MOE_CACHE") or user_cache_path("morphemoe"))
