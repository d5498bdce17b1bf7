"""The "Explanatory dictionary on physics" (Vakulenko and Vakulenko, 2008), Apache-2.0."""

import os
from pathlib import Path
from urllib.parse import quote

from moe.errors import MoeError
from moe.glossary.downloads import download

NOTE = "This dictionary's exponents are flattened: 1013 Гц may stand for 10¹³ Гц."
SOURCE = (
    "https://raw.githubusercontent.com/Mova-2020/Subworded-Explanatory-Dictionary-on-Physics-/"
    "28012c52789d9372f2c2228cee7e979f9828854e/"
)
COMBINED = "fts_dl_ukr_@_subworded_simple.txt"
INDIVIDUAL = (
    "fts_dl_ukr_@_subworded_3_training.txt",
    "fts_dl_ukr_@_subworded_3_validation - 136.txt",
)
SHA256 = {
    COMBINED: "e573706884f0f398989c5cdd2b65d67b44e2bdfec1ad404103db2ee3958f306c",
    INDIVIDUAL[0]: "a61cc944e0d9bb1b84dcc989561eb83daa3199b97fd571bdd2e39177536dc16b",
    INDIVIDUAL[1]: "535a2a54ef4ae7695bd1c4e5c453f2ad4600c0207b68e29b4299b1755bf0ad92",
}


def physics_file(name: str) -> Path:
    """One of the dictionary's files: from `$MOE_DATA/physics`, else downloaded once."""
    if data := os.environ.get("MOE_DATA"):
        path = Path(data) / "physics" / name
        if not path.is_file():
            raise MoeError(f"{path}: no such file; correct MOE_DATA, or unset it to download")
        return path
    remedy = "put the dictionary's files in $MOE_DATA/physics"
    return download(SOURCE + quote(name), SHA256[name], f"physics/{name}", remedy)
