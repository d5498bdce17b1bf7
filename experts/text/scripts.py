"""The scripts that a shrunken vocabulary may lose."""

import unicodedata

# After the three alphabets: digits, punctuation and symbols; accents; characters of no script.
_ALWAYS_KEPT = {"Latn", "Cyrl", "Grek", "Zyyy", "Zinh", "Zzzz"}


def other_scripts(text: str) -> set[str]:
    """The Unicode scripts of a text, besides Latin, Cyrillic and Greek."""
    from fontTools.unicodedata import script, script_name

    # Tokenizers fold symbols into letters, such as ℵ into the Hebrew א.
    letters = set(unicodedata.normalize("NFKC", text))
    return {script_name(code) for code in set(map(script, letters)) - _ALWAYS_KEPT}
