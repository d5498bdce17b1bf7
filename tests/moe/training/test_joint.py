import pytest

from moe import MoeError, ReverseDictionary

ONE_EXPERT = {"experts": {"word": None, "character": None}, "router.steps": 1}
ONE_EXPERT |= {"coining.enabled": False, "experts.morpheme.dimension": 48}


def test_each_task_is_learned_beside_retrieval(tmp_path):
    tasks = {"boundaries": 1, "part_of_speech": 1, "sense": 1}
    training = {"experts.morpheme.training": {"joint": tasks, "epochs": 20, "batch_size": 128}}
    model = ReverseDictionary.train("sample", tmp_path / "m", "fast", ONE_EXPERT | training)
    curves = model.mixture.report["curves"]["morpheme"]
    for key in ("loss", *(f"{task}_loss" for task in tasks)):
        assert sum(curves[key][-5:]) < 0.85 * sum(curves[key][:5]), key
    assert model.find("прилад для вимірювання атмосферного тиску").results[0].term == "барометр"


def test_a_task_with_no_labels_is_refused_and_a_column_supplies_them(tmp_path, domains, write):
    settings = ONE_EXPERT | {"experts.morpheme.training.joint.part_of_speech": 1}
    with pytest.raises(MoeError, match="needs a part of speech column"):
        ReverseDictionary.train(domains["birds"], tmp_path / "m", "fast", settings)
    table = "term,definition,pos\nowl,a bird that hunts at night,noun\nsoar,to fly high up,verb\n"
    model = ReverseDictionary.train(write(table, "g.csv"), tmp_path / "m", "fast", settings)
    assert "part_of_speech_loss" in model.mixture.report["curves"]["morpheme"]
