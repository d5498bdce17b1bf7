"""A model that is tied to its folder, which other programs may be editing too."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from moe.storage.manifest import LOCK, MANIFEST, verify

if TYPE_CHECKING:
    from moe.glossary.concept import Concept
    from moe.glossary.names import NameTable
    from moe.routing.model import Model

    Change = Callable[[Sequence[Concept], NameTable], list[Concept]]


class Home:
    """With no `folder`, the model lives in memory alone."""

    def __init__(self, model: Model, device: str = "cpu") -> None:
        self.model, self.device = model, device
        self.folder: Path | None = None
        self.manifest = b""  # as it was when the folder was last read or written

    @classmethod
    def open(cls, folder: Path, device: str = "cpu") -> Home:
        verify(folder)
        from moe.storage.folder import load_model

        manifest = (folder / MANIFEST).read_bytes()
        home = cls(load_model(folder, device), device)
        home.folder, home.manifest = folder.absolute(), manifest
        return home

    def refresh(self) -> None:
        if self.folder and (self.folder / MANIFEST).read_bytes() != self.manifest:
            fresh = self.open(self.folder, self.device)
            self.model, self.manifest = fresh.model, fresh.manifest

    def save(self, folder: Path, overwrite: bool) -> None:
        from moe.storage.folder import save_model

        save_model(folder, self.model, overwrite)
        self.folder, self.manifest = folder.absolute(), (folder / MANIFEST).read_bytes()

    def edit(self, choose: Callable[[Model], str], change: Change) -> str:
        """Change the concepts of the pair that is chosen, whose name is returned."""
        from filelock import FileLock

        from moe.storage.folder import replace_index

        with FileLock(self.folder / LOCK) if self.folder else nullcontext():
            self.refresh()
            pair = self.model.pairs[name := choose(self.model)]
            edited = pair.edited(change(pair.concepts, pair.search.names))
            model = self.model.with_pairs({name: edited})
            if self.folder:
                replace_index(self.folder, model)
                self.manifest = (self.folder / MANIFEST).read_bytes()
            self.model = model
        return name
