from tagging.engine.answers import answer
from tagging.engine.question import QuestionSpec

COMMON = {"margin": 0.5, "confidence": 0.9, "abstain": False, "calibrated": True}


def answered(kind, *tags):
    spec = QuestionSpec("q", kind, "?", {tag: f"about {tag}" for tag in tags})
    return answer(spec, [0.25, 0.75], 0.9, abstain=False, calibrated=True)


def test_a_choice_gives_its_tag_and_every_probability():
    expected = {"type": "choice", "choice": "b", "probabilities": {"a": 0.25, "b": 0.75}}
    assert answered("choice", "a", "b") == expected | COMMON


def test_a_yes_no_gives_the_probability_of_yes_in_either_order():
    assert answered("noul", "true", "false") == {"type": "noul", "noul": 0.25} | COMMON
    assert answered("noul", "false", "true")["noul"] == 0.75


def test_a_score_gives_the_expected_level_and_a_legend():
    expected = {
        "score": 0.75,
        "probabilities": {"0": 0.25, "1": 0.75},
        "legend": {"0": "about 0", "1": "about 1"},
    }
    assert answered("score", "0", "1") == {"type": "score"} | expected | COMMON
