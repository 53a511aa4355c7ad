import json
import shutil


def test_drafts_are_listed_and_dropped_and_a_run_of_the_same_name_stays(project, moda):
    assert project.drafts().empty
    for name in ("demo", "other"):
        shutil.copytree(project.path / "runs/demo", project.path / "drafts" / name)
    listed = json.loads(moda("drafts", "--format", "json").stdout)
    assert sorted((each["name"], each["stage"], each["superseded"]) for each in listed) == [
        ("demo", "detect", True),
        ("other", "detect", False),
    ]
    assert "did you mean 'other'" in moda("drop", "othre", "--draft", status=1).stderr
    moda("drop", "demo", "--draft")
    assert project.drafts()["name"].tolist() == ["other"]
    assert project.runs()["name"].tolist() == ["demo"]
