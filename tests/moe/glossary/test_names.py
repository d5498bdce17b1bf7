import random

from moe.glossary import names
from moe.glossary.names import NameTable


def test_among_very_many_names_only_the_likeliest_are_compared(monkeypatch):
    chance = random.Random(0)
    terms = [
        " ".join("".join(chance.choices("абвгдеклмнопрсту", k=6)) for _ in range(2))
        for _ in range(3000)
    ]
    table = NameTable([term] for term in terms)
    slips = [
        slip
        for term in terms[:40]
        for slip in (term[1:], term[:4] + "я" + term[4:], term[:-2] + term[-1] + term[-2])
    ]
    slips += [" ".join(reversed(slip.split())) for slip in slips]

    def answers():
        return [(table.find_misspelt(slip), table.likeness(slip)) for slip in slips]

    exact = answers()
    monkeypatch.setattr(names, "_ALL_COMPARED", 100)
    monkeypatch.setattr(names, "_LIKELIEST", 20)
    assert len(table._ordered.near(slips[0], 12, 14)) < 100
    assert all(found for found, _ in exact) and answers() == exact
