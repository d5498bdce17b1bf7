import os
import shutil
import signal
import sys
from itertools import count

import pytest

from moe import Edit, MoeError, ReverseDictionary
from moe.evaluation.queries import read_labelled
from moe.exchange.feedback import Feedback
from moe.glossary.concept import Concept, Glossary, Sense
from moe.glossary.loading import read_glossary
from moe.storage.folder import replace_index
from moe.storage.manifest import check_destination, index_of, verify

NEW = Edit(
    "бджоловоз",
    "причіп, яким пасічник перевозить вулики",
    "пасіковоз",
    "бдж.",
    {"en": "bee trailer"},
)


@pytest.fixture
def model(editable_folder):
    return ReverseDictionary.load(editable_folder)


def test_a_new_entry_is_found_at_once_and_after_loading(model):
    model.judge("маса", "міра")
    model.add(NEW)
    for own in (model, ReverseDictionary.load(model.folder)):
        for query in ("чим возять вулики пасічники", "пасіковоз", "bee trailer"):
            assert own.find(query).results[0].term == "бджоловоз"
    assert not model.judge("бджоловоз", "причіп").results[0].new


def test_renaming_and_removing_reach_the_cross_references(model):
    assert model.entry("амперметр").related == ["сила струму"]
    before = model.entry("сила струму").definitions
    changed = model.change("Сила  струму", Edit(term="струмова сила", columns={"en": "current"}))
    assert (changed.definitions, changed.equivalents) == (before, {"en": ["current"]})
    assert model.entry("амперметр").related == ["струмова сила"]
    model.remove("струмова сила")
    assert model.entry("амперметр").related == []
    assert "струмова сила" not in [own.term for own in model.find("струмова сила", 999).results]


def test_senses_are_added_changed_and_removed_one_by_one(model):
    (first,) = model.entry("маса").definitions
    model.add(Edit("маса", "натовп"))
    with pytest.raises(MoeError, match="senses 1 to 2"):
        model.change("маса", Edit(definition="юрба"))
    assert model.change("маса", Edit(definition="юрба"), 2).definitions == [first, "юрба"]
    model.remove("маса", 1)
    assert model.entry("маса").definitions == ["юрба"]


@pytest.mark.parametrize(
    ("verb", "arguments", "message"),
    [
        ("add", [Edit("Маса")], "has 'маса' already"),
        ("add", [Edit(" ", "щось")], "empty"),
        ("add", [Edit("ж" * 501)], "past the limit"),
        ("add", [Edit("ж", "\ud800")], "not valid text"),
        ("change", ["маса", Edit(term="амперметр")], "another entry"),
        ("change", ["маса", Edit()], "nothing to change"),
        ("remove", ["амперметер"], "did you mean 'амперметр'"),
        ("remove", ["маса", 2], "senses 1 to 1"),
    ],
)
def test_a_bad_edit_changes_nothing(model, verb, arguments, message):
    before = (model.folder / "manifest.json").read_bytes()
    with pytest.raises(MoeError, match=message):
        getattr(model, verb)(*arguments)
    assert (model.folder / "manifest.json").read_bytes() == before


def test_two_programs_lose_none_of_each_others_edits(model, moe):
    assert (
        moe("add", "глей", "--definition", "глина", "--column", "en=gley", "--model", model.folder)[
            0
        ]
        == 0
    )
    model.add(NEW)
    assert moe("change", "глей", "--synonyms", "мул; намул", "--model", model.folder)[0] == 0
    assert "Removed маса" in moe("remove", "маса", "--model", model.folder)[1]
    model.refresh()
    assert [own.names for own in model.concepts[-2:]] == [
        ["глей", "мул", "намул"],
        ["бджоловоз", "пасіковоз"],
    ]
    assert len([*model.folder.glob("index*")]) == 1


def test_replacing_an_edited_model_keeps_its_entries_in_a_file(model, sample):
    model.add(NEW)
    model.index(sample, model.folder, overwrite=True)
    (kept,) = model.folder.parent.glob("*.edited-*.csv")
    assert read_glossary(kept).concepts[-1].definitions == [NEW.definition]


def killed_at(step, write):
    """Run a write in a child that is killed before its nth call to the file system."""
    if (child := os.fork()) == 0:
        calls = count()

        def hook(event, arguments):
            if (event == "open" or event.startswith(("os.", "shutil."))) and next(calls) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(hook)
            write()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("write", ["edit", "overwrite"])
def test_a_kill_at_any_step_leaves_the_old_model_or_the_new(tmp_path, write):
    lexical = dict.fromkeys(("experts.word", "experts.morpheme", "experts.character"))
    settings = lexical | {"router.steps": 1, "coining.enabled": False, "language": "en"}
    old = Glossary([Concept(["old"], [Sense("what was")])])
    new = ReverseDictionary.train(old, tmp_path / "old", "fast", settings).index(
        Glossary([Concept(["new"])])
    )
    folder, seen = tmp_path / "place" / "model", []
    writes = {
        "edit": lambda: replace_index(folder, new._model),
        "overwrite": lambda: new.save(folder, overwrite=True),
    }
    for step in count():
        shutil.rmtree(folder.parent, ignore_errors=True)
        shutil.copytree(tmp_path / "old", folder)
        killed = killed_at(step, writes[write])
        verify(folder)
        check_destination(folder, overwrite=True)
        seen.append('"new"' in (index_of(folder) / "concepts.json").read_text("utf-8"))
        if not killed:
            break
    assert seen == sorted(seen)
    assert seen.count(False) > 10 and seen.count(True) > 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_leaves_the_feedback_whole(tmp_path):
    feedback = Feedback(tmp_path / "marks.csv")
    feedback.mark("міра інертності", "маса")
    for step in count():
        killed = killed_at(step, lambda: feedback.mark("дія", "сила"))
        assert [own.term for own in read_labelled(feedback.path)] in (["маса"], ["маса", "сила"])
        if not killed:
            break
    assert step > 3
