"""Fetching the files of the built-in glossaries."""

from pathlib import Path

from moe.errors import MoeError
from moe.storage.cache import cache_folder


def download(url: str, sha256: str, name: str, remedy: str) -> Path:
    """The file `name` in the cache, fetched once and checked. `remedy` is the way round."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    path = cache_folder() / name
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        raise MoeError(
            f"could not download {url} ({cause}); check the connection, or {remedy}"
        ) from error
