import pytest

from moe import Labelled, MoeError, ReverseDictionary
from moe.glossary.concept import Concept, Glossary, Sense
from moe.training.plan import plan_training


def sense(definition, *labels):
    return Sense(definition, labels=labels)


def plan(glossary, overrides=(), **options):
    return plan_training(glossary, "fast", overrides, **options).lessons


def test_every_sense_goes_to_one_subject_and_rare_ones_go_together():
    concepts = [Concept([f"lens {i}"], [sense("glass", "Opt." if i else "opt")]) for i in range(5)]
    concepts += [Concept([f"ion {i}"], [sense("charged", "rare", "chem.")]) for i in range(3)]
    concepts += [Concept(["cell"], [sense("a battery", "chem."), sense("a room", "law")])]
    concepts += [Concept(["focus"], [sense("a point", "opt."), sense("a flask", "Chem")])]
    lessons = plan(Glossary([*concepts, Concept(["bare"])]), route_by="subject")
    found = {name: own.glossary.concepts for name, own in lessons.items()}
    assert {name: len(own) for name, own in found.items()} == {"opt": 6, "chem.": 5, "general": 2}
    assert [(own.term, own.definitions) for own in found["general"]] == [
        ("cell", ["a room"]),
        ("bare", []),
    ]


def test_even_one_new_entry_joins_the_pair_of_its_subject(routed_folder):
    parent = ReverseDictionary.load(routed_folder)._model
    new = Glossary([Concept(["lark"], [sense("it sings", "Birds")])])
    ((name, lesson),) = plan_training(
        new, None, (), parent=parent, route_by="subject"
    ).lessons.items()
    assert name == "birds" and lesson.parent is parent.pairs["birds"] and lesson.taught == [9]


def test_a_pair_takes_its_own_settings_and_the_runs(domains, write):
    write("extends: fast\nrouter: {fusion: mlp}", "other.yaml")
    config = write("extends: fast\nseed: 3\npairs: {Toys: {extends: other.yaml}}", "run.yaml")
    changes = ["pairs.birds.experts.word=null", "tracking.mode=disabled"]
    birds, toys = (
        own.config
        for own in plan_training(
            [*domains.values()], config, changes, route_by="glossary"
        ).lessons.values()
    )
    assert "word" not in birds.experts and birds.router.fusion == "concat"
    assert "word" in toys.experts and toys.router.fusion == "mlp"
    assert (toys.seed, toys.tracking.mode) == (3, "disabled")


def test_a_description_goes_to_each_domain_that_has_its_term(domains):
    labelled = [Labelled("kite", "it soars"), Labelled("owl", "it hoots")]
    lessons = plan([*domains.values()], route_by="glossary", labelled=labelled)
    said = [[d for c in own.glossary.concepts for d in c.descriptions] for own in lessons.values()]
    assert said == [["it hoots", "it soars"], ["it soars"]]


def test_files_of_one_name_get_a_pair_each(domains):
    assert [*plan([domains["toys"]] * 2, route_by="glossary")] == ["toys", "toys-2"]


@pytest.mark.parametrize(
    ("overrides", "options", "message"),
    [
        ([], {"route_by": "subject"}, "no entry has a subject"),
        ([], {"route_by": "colour"}, "choose from: glossary, subject"),
        ([], {"route_by": "glossary", "pair": "x"}, "leave out it or --route-by"),
        (["pairs.toys.seed=1"], {}, "add --route-by"),
        (["pairs.cats.seed=1"], {"route_by": "glossary"}, "no pair 'cats'; choose from: toys"),
        (["pairs.toys.sed=1"], {"route_by": "glossary"}, "unknown config key 'pairs.toys.sed'"),
        (["pairs.toys.switch.top_k=1"], {"route_by": "glossary"}, "one for all pairs"),
    ],
)
def test_a_mistake_is_named_before_any_training(domains, overrides, options, message):
    with pytest.raises(MoeError, match=message):
        plan(domains["toys"], overrides, **options)


def test_too_many_subjects_are_refused():
    many = Glossary([Concept([f"t{i}"], [sense("d", f"s{i}")]) for i in range(65)])
    with pytest.raises(MoeError, match="65 pairs, and 64 is the most"):
        plan(many, ["switch.least_concepts=1"], route_by="subject")
