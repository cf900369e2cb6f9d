from tagging.engine.recipe import parse_recipe
from tagging.engine.standalone.folder import read_folder
from tests.importing import write

RECIPE = b"""{"name": "r", "questions": {
    "dented": {"type": "noul", "instructions": "Dented?", "labels": {"good": "false", "*": "true"}}}}"""


def test_calibrate_reads_a_folder_as_an_import_does(tmp_path):
    names = ["train/Good/a.jpg", "test/crack/x/b.jpg", "train/no_label/c.jpg", "test/good/d.certo-auto.jpg"]
    write(tmp_path, dict.fromkeys(names) | {"train/metadata.csv": "file_name,group\nGood/a.jpg,7\n"})
    photos = read_folder(parse_recipe(RECIPE), tmp_path)
    assert {photo.path.name: photo.tags["dented"] for photo in photos} == {"a.jpg": "false", "b.jpg": "true"}
    assert photos[1].group == "7"
