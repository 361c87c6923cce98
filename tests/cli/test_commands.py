import shutil
from pathlib import Path

import pytest
from PIL import Image

from precedent import Archive
from tests.support import heads
from tests.support.commands import records, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory, photographs):
    with Archive(tmp_path_factory.mktemp("archive"), database_url="") as archive:
        archive.ingest(photographs)
        archive.import_sheet(photographs / "labels.csv")
    return archive.path


def test_the_main_job_on_either_database(database_url, photographs, tmp_path, monkeypatch):
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", database_url or "")
    assert "15 added, 0 updated, 0 unchanged, 0 skipped, 0 refused" in run("ingest", photographs).stdout
    assert "15 cases would change" in run("import", photographs / "labels.csv", "--dry-run").stdout
    assert records("cases")[0]["labels"] == {}
    assert "15 of 15 rows matched" in run("import", photographs / "labels.csv").stdout
    newcomer = heads.save_mesh(heads.vault_mesh(heads.head("metopic", 999).scalp), tmp_path / "new.obj")
    (answer,) = records("query", newcomer, "-k", 3)
    assert [each["labels"] for each in answer["results"]] == [{"diagnosis": "metopic"}] * 3
    assert records("status")[0]["cases"] == 15


def test_query_json_has_the_documented_keys(folder):
    (answer,) = records("--archive", folder, "query", "sagittal-0")
    assert set(answer) >= {"example", "kind", "close_precedent", "predicted", "results", "outcomes"}
    results = answer["results"]
    assert set(results[0]) >= {"case", "name", "patient", "why", "labels", "outcomes", "measurements"}
    assert [each["rank"] for each in results] == list(range(1, 11))
    assert [each["distance"] for each in results] == sorted(each["distance"] for each in results)
    assert 1 > results[0]["similarity"] > results[-1]["similarity"] > 0
    assert [Image.open(file).size for file in results[0]["renderings"]] == [(400, 400)] * 4


def test_a_stored_file_is_never_its_own_precedent(folder, photographs):
    by_name, by_file = records("query", "coronal-1.ply", photographs / "coronal-1.ply", "-k", 99, "--archive", folder)
    assert [each["case"] for each in by_name["results"]] == [each["case"] for each in by_file["results"]]
    assert len(by_name["results"]) == 14


def test_filters_leave_a_full_k(folder):
    (answer,) = records("query", "sagittal-0", "-k", 5, "--where", "diagnosis=normal,lambdoid", "--archive", folder)
    assert {each["labels"]["diagnosis"] for each in answer["results"]} == {"normal", "lambdoid"}
    assert len(answer["results"]) == 5


def test_people_see_labels_measurements_and_pictures(folder, tmp_path):
    shown = run("--archive", folder, "query", "sagittal-0", "-k", 2, "--out", tmp_path).stdout
    assert shown.count("diagnosis: sagittal") == shown.count(" CI ") == 3
    assert Image.open(tmp_path / "sagittal-0.png").height > 3 * 400
    assert "Cephalic index" in run("--archive", folder, "show", "Sagittal-0").stdout
    assert len(run("--archive", folder, "cases", "--where", "diagnosis=metopic").stdout.splitlines()) == 1 + 3
    assert "coronal, lambdoid" in run("--archive", folder, "status").stdout


def test_describe_needs_no_archive_and_goes_on_after_a_refusal(photographs, tmp_path):
    (tmp_path / "bad.stl").write_text("solid nothing")
    bad, good, again = records(
        "describe", tmp_path / "bad.stl", *[photographs / "normal-0.ply"] * 2, "--out", tmp_path / "out", status=1
    )
    assert (bad["status"], good["status"], good["kind"]) == ("refused", "ok", "skull")
    assert good["files"] != again["files"]
    assert all(Path(file).exists() for file in good["files"].values())
    assert not (tmp_path / "default-archive").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["query", "nobody"], "no case or file called 'nobody'"),
        (["query", "normal-0", "-k", "0"], "k must be"),
        (["query", "normal-0", "--where", "age<3"], "try age_months"),
        (["ingest", "/no/such/folder"], "does not exist"),
        (["ingest", __file__, "--kind", "knee"], "no kind 'knee'"),
        (["show", "nobody"], "no case"),
        (["query", "normal-0", "--weight", "nose=1"], "no facet 'nose'"),
        (["query", "normal-0", "--weight", "size"], "surface=2"),
        (["query", "normal-0", "--weight", "size=-1"], "from 0 to"),
        (["train", "--label", "colour"], "there are: diagnosis"),
    ],
)
def test_wrong_usage_is_status_2_with_the_cause(folder, arguments, cause):
    assert cause in run("--archive", folder, *arguments, status=2).stderr


def test_names_stay_text_and_one_that_fits_two_cases_is_an_error(photographs, tmp_path):
    for number, name in enumerate(["head", "head", "\x1b[2Jhead"]):
        (folder := tmp_path / "in" / str(number)).mkdir(parents=True)
        for suffix in (".ply", ".mrk.json"):
            shutil.copy(photographs / f"normal-{number}{suffix}", folder / f"{name}{suffix}")
    run("ingest", tmp_path / "in")
    assert "?[2Jhead.ply" in run("cases").stdout
    assert "2 cases are called" in run("show", "head.ply", status=2).stderr


def test_the_demo_keeps_to_itself_and_says_what_is_invented(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", "postgresql:///never?host=/no/such/socket")
    monkeypatch.setattr("precedent.demo.PATIENTS", {"skull": 6, "spine": 2, "vessel": 2})
    shown = run("demo", "--dir", tmp_path / "demo").stdout
    assert shown.count("labels and outcomes are invented") == (1 + 5) + 2 * (1 + 2)
    assert "diagnosis: sagittal" in shown.split(" 2. ")[0]
    assert not (tmp_path / "default-archive").exists()


def test_reading_makes_no_archive(tmp_path):
    assert "no archive in" in run("query", "normal-0", "--archive", tmp_path / "typo", status=1).stderr
    assert records("cases", "--archive", tmp_path / "typo") == []
    assert not (tmp_path / "typo").exists()
    run("status", "--archive", "", status=2)


def test_a_filter_that_nothing_passes_says_why(folder):
    assert "0 have a value" in run("--archive", folder, "query", "normal-0", "--where", "age_months<12").stdout


def test_training_and_evaluation_read_well(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRECEDENT_ARCHIVE", str(shutil.copytree(folder, tmp_path / "copy")))
    assert "Predicts  coronal, lambdoid, metopic, normal, sagittal" in run("train").stdout
    assert (
        "estimate  diagnosis: metopic" in run("query", "metopic-0", "--weight", "Size=0", "--like", "metopic-1").stdout
    )
    assert "trained 20" in run("status").stdout
    assert "Class-mean P@2" in run("evaluate", "-k", 2, "--plot", tmp_path / "plot.png").stdout
    assert Image.open(tmp_path / "plot.png").width > 1000
    assert "from 15 cases" in run("drop-column", "diagnosis", "--yes").stdout
    assert records("query", "metopic-0")[0]["predicted"] == {}


def test_a_ct_is_rendered_from_its_case_as_from_its_files(tmp_path):
    folder = heads.save_series(heads.ct("sagittal", 1).volume, tmp_path / "ct")
    assert records("render", folder, tmp_path / "files.png")[0]["name"].startswith("bone")
    (added,) = records("ingest", folder)
    run("render", added["case"], tmp_path / "case.png")
    assert (tmp_path / "case.png").read_bytes() == (tmp_path / "files.png").read_bytes()
    assert "volume" in records("show", added["case"])[0]["renderings"][-1]
    mesh = heads.save_mesh(heads.vault_mesh(heads.head("sagittal").scalp), tmp_path / "photograph.ply")
    assert "only a head or spine CT" in run("render", mesh, tmp_path / "none.png", status=2).output
