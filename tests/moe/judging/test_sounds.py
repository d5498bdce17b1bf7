import json

import pytest

from moe.judging.sounds import faults, to_cyrillic, to_latin


@pytest.mark.parametrize(
    "word",
    [
        *("струм", "здрібнення", "спроба", "зброя", "скраплення", "склад", "ствол", "здвиг"),
        *("центрувати", "мандрувати", "агентво", "андва"),  # the twelve allowed clusters
        *("тиск", "полк", "квант", "ріст", "в'язкість"),  # the five allowed endings
        *("пауза", "зоолог", "ангар", "дзвін", "джміль", "щит", "поле", "сіль", "ват", "бароко"),
        *("ванна", "ватт", "кулька", "віддача"),  # a soft or a doubled consonant is one
    ],
)
def test_a_word_that_breaks_no_rule(word):
    assert list(faults(word)) == []


@pytest.mark.parametrize(
    ("word", "fault"),
    [
        ("електрон", "the cluster ктр (ktr)"),
        ("екстаз", "the cluster кст (kst)"),
        ("імпульсний", "the cluster льсн (ljsn)"),
        ("ангідрит", "the sequence ри (ry)"),
        ("шланг", "нг (ngh) with no vowel after it"),
        ("конгломерат", "нг (ngh) with no vowel after it"),
        ("шрам", "the sequence шр (shr)"),
        ("жрець", "the sequence жр (zhr)"),
        ("діод", "the vowels іо (io)"),
        ("дуал", "the vowels уа (ua)"),
        ("вигин", "the sequence ги (ghy)"),
        ("обвід", "the sequence бв (bv)"),
        ("субфаза", "the sequence бф (bf)"),
        ("апвелін", "the sequence пв (pv)"),
        ("цапфа", "the sequence пф (pf)"),
        ("амфора", "the sequence мф (mf)"),
        ("символ", "the sequence мв (mv)"),
        ("валрас", "the sequence лр (lr)"),
        ("кільрама", "the sequence льр (ljr)"),
        ("пульсар", "the sequence льс (ljs)"),
        ("більший", "the sequence льш (ljsh)"),
        ("метр", "the final cluster тр (tr)"),
        ("ефект", "the final cluster кт (kt)"),
    ],
)
def test_each_rule_finds_its_fault(word, fault):
    assert fault in dict(faults(word))


def test_the_transliteration_is_system_b(data):
    cases = json.loads((data / "morphemes/transliteration-b.json").read_text("utf-8"))
    both_ways = [case for case in cases if case["test"] == "cyr <> lat"]
    assert len(both_ways) > 10
    for case in both_ways:
        assert (to_latin(case["cyr"]), to_cyrillic(case["lat"])) == (case["lat"], case["cyr"])
