from tagging.runs import held_out_of


def test_the_project_lists_the_tags_that_can_be_given(api, project):
    project.questions.get().tags.filter(key="blue").update(retired=True)

    [question] = api.get("/api/v1/project").json()["questions"]

    assert question["tags"] == {"red": "a red thing", "green": "a green thing"}


def test_the_curve_is_empty_until_photos_measure(api):
    assert api.get("/api/v1/curve").json()["points"] == []


def test_the_curve_and_the_report_count_the_held_out_photos(api, calibrated):
    question = calibrated.questions.get()
    held_out = held_out_of(question.run)

    curve = api.get("/api/v1/curve?question=colour").json()
    report = api.get("/api/v1/report").json()

    assert curve["held_out"] == report["held_out"]["suggestions"]["total"] == len(held_out)
    assert curve["points"][0]["right"] == sum(held_out.right & ~held_out.abstain)
    assert question.threshold in [point["margin"] for point in curve["points"]]
    assert [category["key"] for category in report["categories"]] == ["red", "green", "blue"]
