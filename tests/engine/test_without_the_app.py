import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from tagging.engine import encoder as encoders
from tagging.engine.encoder import patches, siglip
from tagging.engine.evaluation.splits import split
from tagging.engine.recipe import read_recipe
from tagging.engine.standalone.folder import read_folder
from tagging.engine.standalone.photo_set import PhotoSet
from tests.standin import WIDTH, StandInEncoder

COLOURS = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200)}
COLOUR = {"type": "choice", "instructions": "Which colour?", "criteria": {name: name for name in COLOURS}}
QUESTIONS = {
    "colour": COLOUR,
    "warm": {"type": "noul", "instructions": "Is it warm?", "labels": {"red": "true", "*": "false"}},
    "cold": {
        "type": "score",
        "instructions": "How cold?",
        "criteria": ["no", "very"],
        "labels": {"red": 0, "blue": 1},
    },
}


def paint(path, *colours):
    """Noisy stripes of `colours`, from left to right."""
    noise = np.random.default_rng(list(path.as_posix().encode())).integers(-35, 35, (8, 8 * len(colours), 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((np.repeat(colours, 8, axis=0) + noise).astype(np.uint8)).save(path)


def write_recipe(questions, **more):
    Path("recipe.json").write_text(json.dumps({"name": "colours", "questions": questions, **more}))


def run(line):
    output = io.StringIO()
    call_command(*line.split(), stdout=output)
    return output.getvalue()


def calibrate():
    return run("calibrate --recipe recipe.json --images photos --out colours.npz")


def evaluate(more=""):
    return json.loads(run(f"evaluate --recipe recipe.json --images photos --seeds 2 --json {more}"))[
        "questions"
    ]


def labelled():
    photos = read_folder(read_recipe("recipe.json"), Path("photos"))
    return {photo.path.relative_to("photos").as_posix(): photo for photo in photos}


@pytest.fixture(autouse=True)
def encoder(tmp_path, monkeypatch):
    """The working folder holds a recipe and twelve photos of each colour."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CERTO_CACHE_DIR", str(tmp_path / "cache"))
    standin = StandInEncoder()
    monkeypatch.setattr(siglip, "SiglipEncoder", lambda *_: standin)
    write_recipe(QUESTIONS)
    for name, colour in COLOURS.items():
        for number in range(12):
            paint(Path(f"photos/{name}/{number}.png"), colour)
    paint(Path("new.png"), COLOURS["blue"])
    return standin


def test_what_calibrate_saves_lets_decide_answer_every_type_of_question():
    printed = calibrate()
    assert "colour: 36 photos held out" in printed and "cold: 24 photos held out" in printed
    assert "Majority rate      0.333" in printed and "Warning" not in printed
    line = json.loads(run("decide --calib colours.npz new.png"))
    colour, warm, cold = line["answers"].values()
    assert (line["image"], colour["choice"], colour["calibrated"]) == ("new.png", "blue", True)
    assert warm["noul"] < 0.1 and cold["score"] > 0.9


def test_a_new_or_reworded_question_answers_from_its_sentences():
    calibrate()
    write_recipe(QUESTIONS | {"colour": COLOUR | {"instructions": "Which hue?"}, "new": COLOUR})
    answers = json.loads(run("decide --calib colours.npz --recipe recipe.json new.png"))["answers"]
    assert [key for key, answer in answers.items() if not answer["calibrated"]] == ["colour", "new"]


def test_a_question_with_no_photos_is_saved_as_not_calibrated():
    write_recipe({"colour": COLOUR, "pet": COLOUR | {"criteria": {"cat": "a cat", "dog": "a dog"}}})
    assert "pet: not calibrated" in calibrate()
    assert not json.loads(run("decide --calib colours.npz new.png"))["answers"]["pet"]["calibrated"]
    assert list(evaluate()) == ["colour"]


@pytest.mark.parametrize("shows_in_patches", [True, False])
def test_calibrate_advises_detail_mode_only_where_it_helps(encoder, monkeypatch, shows_in_patches):
    write_recipe({"colour": COLOUR})
    for name in ("red", "blue"):
        for number in range(12, 50):
            paint(Path(f"photos/{name}/{number}.png"), COLOURS[name])

    def embed(images, detail):
        """Blocks of noise, and patches that are all alike, but for a speck in each red photo."""
        random = np.random.default_rng(list(images[0].tobytes()))
        rows = np.vstack([random.normal(size=(5, WIDTH)), 1 + random.normal(0, 0.1, (12, WIDTH))])
        if shows_in_patches and np.mean(images[0], axis=(0, 1))[0] > 128:
            rows[[5, 11]] = random.normal(size=WIDTH)
        return rows[None, : None if detail else 5].astype(np.float16)

    monkeypatch.setattr(encoder, "embed", embed)
    assert ("Detail mode would help" in calibrate()) == shows_in_patches


def test_a_calibration_from_another_encoder_is_refused(encoder):
    calibrate()
    encoder.id = "another"
    with pytest.raises(CommandError, match="made with the encoder stand-in, but another is in use"):
        run("decide --calib colours.npz new.png")


def test_a_file_that_is_no_photo_holds_up_no_other(caplog):
    Path("photos/red/broken.png").write_text("not a photo")
    assert "colour: 36 photos" in calibrate() and "broken.png" in caplog.text
    output = io.StringIO()
    with pytest.raises(CommandError, match="2 of 3 files got no answer"):
        call_command(
            "decide", "--calib=colours.npz", "photos/red/broken.png", "gone.png", "new.png", stdout=output
        )
    assert ["answers" in json.loads(line) for line in output.getvalue().splitlines()] == [False, False, True]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("calibrate --recipe gone.json --images photos --out c.npz", "gone.json cannot be read"),
        ("calibrate --recipe recipe.json --images gone --out c.npz", "no folder gone"),
        (
            "calibrate --recipe recipe.json --images photos/red --out c.npz",
            "No photo in photos/red has a tag",
        ),
        ("calibrate --recipe recipe.json --images photos --out photos", "--out must name a file"),
        ("decide --calib recipe.json new.png", "not a Certo calibration file"),
        ("evaluate --recipe recipe.json --images photos --fraction 30", "--fraction"),
        ("evaluate --recipe recipe.json --images photos --fraction 1", "No photo is left"),
    ],
)
def test_a_mistake_gets_a_sentence_that_names_it(line, message):
    with pytest.raises(CommandError, match=message):
        run(line)


def test_a_second_run_embeds_only_what_changed(encoder, monkeypatch):
    calibrate()
    paint(Path("photos/red/0.png"), COLOURS["green"])
    embedded, embed = [], encoder.embed
    monkeypatch.setattr(encoder, "embed", lambda images, detail: embedded.extend(images) or embed(images))
    calibrate()
    assert len(embedded) == 1


def test_labels_csv_gives_groups_and_overrules_folders():
    Path("photos/labels.csv").write_text("file_name;Label;group\nred/0.png;Blue;a\nred/1.png;red;a\n")
    photos = labelled()
    assert photos["red/0.png"].tags == {"colour": "blue", "warm": "false", "cold": "1"}
    assert photos["red/0.png"].group == photos["red/1.png"].group != photos["red/3.png"].group


def test_crops_that_ask_the_same_question_teach_each_other():
    write_recipe({"left": COLOUR | {"crop": [0, 0, 0.5, 1]}, "right": COLOUR | {"crop": [0.5, 0, 1, 1]}})
    pairs = [("red", "green"), ("green", "blue")] * 8
    for number, pair in enumerate(pairs):
        paint(Path(f"forms/{number}.png"), *map(COLOURS.get, pair))
    rows = "".join(f"{number}.png,{left},{right}\n" for number, (left, right) in enumerate(pairs))
    Path("forms/labels.csv").write_text("file_name,left,right\n" + rows)
    paint(Path("form.png"), COLOURS["blue"], COLOURS["red"])
    assert "left: 16 photos held out" in run("calibrate --recipe recipe.json --images forms --out forms.npz")
    answers = json.loads(run("decide --calib forms.npz form.png"))["answers"]
    assert (answers["left"]["choice"], answers["right"]["choice"]) == ("blue", "red")


def test_evaluate_measures_every_method_and_the_gate_and_saves_its_plots():
    write_recipe({"cold": QUESTIONS["cold"]}, ood={"greens": "photos/green"})
    cold = evaluate("--fraction 0.5 --plots plots")["cold"]
    assert (cold["labelled"], cold["tested"]) == (12, 12)
    assert list(cold["methods"]) == ["sentences", "plain", "blended", "logistic", "certo"]
    certo = cold["methods"]["certo"]
    assert (certo["accuracy"], certo["majority_rate"], certo["level_error"]) == (1, 0.5, 0)
    assert (
        certo["out_of_scope"]["greens"]["rejected"]
        == certo["out_of_scope"]["greens"]["confidence_auroc"]
        == 1
    )
    assert sorted(path.name for path in Path("plots").iterdir()) == [
        "cold-coverage.png",
        "cold-reliability.png",
    ]
    assert "greens: rejected" in run("evaluate --recipe recipe.json --images photos --seeds 1")


def test_test_images_take_the_place_of_the_rest():
    write_recipe({"colour": COLOUR})
    paint(Path("camera/red/looks blue.png"), COLOURS["blue"])
    colour = evaluate("--test-images camera")["colour"]
    assert (colour["tested"], colour["methods"]["certo"]["accuracy"]) == (1, 0)


def test_a_split_keeps_each_group_on_one_side(encoder):
    rows = "".join(f"{name}/{number}.png,{name}{number // 3}\n" for name in COLOURS for number in range(12))
    Path("photos/labels.csv").write_text("file_name,group\n" + rows)
    recipe = read_recipe("recipe.json")
    sides = split(PhotoSet.read(encoder, recipe, Path("photos")), recipe.questions["colour"], 0.5, seed=0)
    first, second = ({photo.group for photo in side.photos} for side in sides)
    assert len(first) == len(second) == 6 and not first & second


def test_a_lone_odd_patch_is_kept_as_it_is():
    tokens = np.eye(64)[0] + np.random.default_rng(0).normal(0, 0.03, (784, 64))
    tokens[500] = np.eye(64)[1]
    assert any(np.array_equal(patch, tokens[500]) for patch in patches.distinct_patches(tokens))


def test_calibrating_and_deciding_import_neither_django_nor_anything_slow():
    heavy = "{'django', 'torch', 'sklearn', 'scipy.stats', 'scipy.optimize', 'scipy.linalg'}"
    code = f"import sys, tagging.engine.standalone; print({heavy} & set(sys.modules))"
    root = Path(encoders.__file__).parents[3]
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True).stdout.strip() == b"set()"
    )
