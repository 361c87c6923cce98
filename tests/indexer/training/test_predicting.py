import shutil
import subprocess
import sys

import numpy as np
import pytest

from precedent import Archive, Operations
from precedent.records.errors import RefusedError, UsageError
from tests.support import clinic, heads
from tests.support.commands import records, run


def chart(archive):
    """Blood loss follows the head's shape and a blood test. The stay follows nothing."""
    rng, names = np.random.default_rng(0), list(clinic.fill(archive, sagittal=24, metopic=24))
    index = {each.name: each.measurements["cephalic_index"] for each in archive.cases()}
    inr = dict(zip(names, rng.uniform(0.8, 1.6, len(names)).round(2), strict=True))
    loss = {name: round(900 - 10 * index[name] + 200 * inr[name] + rng.normal(0, 15)) for name in names}
    clinic.label(
        archive,
        inr={name: inr[name] for name in names[3:]},
        blood_loss_ml=loss,
        bleeder={name: "yes" if loss[name] > np.median(list(loss.values())) else "no" for name in names},
        transfusion={name: "yes" if loss[name] + rng.normal(0, 40) > 400 else "no" for name in names},
        length_of_stay_days={name: 1 + at % 7 for at, name in enumerate(names)},
    )


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    with Archive(tmp_path_factory.mktemp("charted"), database_url="") as archive:
        chart(archive)
        return archive.path, archive.train_predictor("Blood loss (ml)")[0]


@pytest.fixture
def charted(template, tmp_path):
    with Archive(shutil.copytree(template[0], tmp_path / "default-archive")) as archive:
        yield archive


def test_no_outcome_nor_anything_that_gives_the_answer_away_is_an_input(template, charted):
    learned = template[1]
    names = {each.name for each in learned.predictor.inputs}
    assert {"inr", "diagnosis", "cephalic_index"} <= names
    assert not names & {"transfusion", "length_of_stay_days", "bleeder"}
    assert "bleeder is left out" in learned.notes[0]
    assert (learned.predictor.skill > 0.7, "inr" in learned.predictor.features) == (True, True)
    with pytest.raises(UsageError, match="is an outcome"):
        charted.train_predictor("blood_loss_ml", using="transfusion")


def test_a_procedure_that_decides_an_outcome_is_its_input(charted):
    is_open = {each.name: at % 2 for at, each in enumerate(charted.cases())}
    clinic.label(
        charted,
        procedure={name: "remodelling" if own else "strip" for name, own in is_open.items()},
        blood_loss_ml={name: 50 + 200 * own + at for at, (name, own) in enumerate(is_open.items())},
    )
    charted.train_predictor("blood_loss_ml")
    strip, remodelling = (
        charted.query("metopic-3", given=[f"procedure={each}"]).predicted["blood_loss_ml"].value
        for each in ("strip", "remodelling")
    )
    assert (strip < 110, remodelling > 230) == (True, True)


def test_a_new_scan_gets_an_interval_that_narrows_with_its_blood_test(charted, tmp_path):
    file = heads.save_mesh(heads.vault_mesh(heads.head("sagittal", 999).scalp), tmp_path / "new.ply")
    (unknown,), (known,) = records("query", file), records("query", file, "--given", "inr=1.5")
    wide, narrow = (each["predicted"]["blood_loss_ml"] for each in (unknown, known))
    assert narrow["low"] < 1200 - 10 * known["measurements"]["cephalic_index"] < narrow["high"]
    assert narrow["high"] - narrow["low"] < 0.7 * (wide["high"] - wide["low"])
    assert ("inr" in wide["missing"], "inr" in narrow["missing"]) == (True, False)
    assert "too far from" in run("query", file, "--given", "inr=15").stdout
    assert "cannot be given" in run("query", file, "--given", "transfusion=no", status=2).output


def test_show_and_query_agree_and_neither_imports_scikit_learn(charted):
    assert charted.show("metopic-3").predicted == charted.query("metopic-3").predicted
    assert "90% interval" in run("show", "metopic-3").stdout
    script = "import sys, precedent as p; print(*p.Archive().query('metopic-3').predicted, 'sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "blood_loss_ml False\n"


def test_what_cannot_be_told_is_not_predicted(charted):
    assert "no method beat guessing" in run("train", "--predict", "length_of_stay_days").stdout
    assert list(charted.show("metopic-3").predicted) == ["blood_loss_ml"]


def test_a_class_is_called_at_the_sensitivity_asked_for(archive):
    chart(archive)
    (learned,) = archive.train_predictor("transfusion", using=["inr"], sensitivity=0.95)
    (kept,) = [each for each in learned.cutoffs if ("yes", each.probability) == learned.predictor.cutoff]
    assert kept.sensitivity.value >= 0.95
    found = [archive.show(each.id).predicted["transfusion"] for each in archive.cases()]
    assert [each.value == "yes" for each in found] == [each.probabilities["yes"] >= kept.probability for each in found]
    assert {each.value for each in found} == {"yes", "no"}


def test_a_predictor_follows_erasures_and_dropped_columns(charted):
    Operations(charted).erase("sagittal-5")
    assert charted.status().kinds["skull"].predictors[0].patients == 47
    charted.drop_column("inr")
    assert (charted.show("metopic-3").predicted, "blood_loss_ml" in charted.training_due()["skull"]) == ({}, True)
    assert "Most significant" in run("train").stdout
    assert charted.show("metopic-3").predicted
    run("train", "--predict", "blood_loss_ml", "--forget")
    assert charted.status().kinds["skull"].predictors == []


def test_too_few_patients_are_refused():
    with Archive() as archive:
        clinic.fill(archive, sagittal=6, metopic=6)
        with pytest.raises(RefusedError, match="needs 20 skull patients"):
            archive.train_predictor("diagnosis")


def test_corrected_values_make_training_due_and_a_failed_trial_costs_nothing(charted):
    charted.train()
    assert charted.training_due() == {}
    before = charted.show("metopic-3").predicted["blood_loss_ml"]
    clinic.label(charted, inr={"metopic-4": 115}, blood_loss_ml={f"sagittal-{at}": 300 + at for at in range(24)})
    assert "blood_loss_ml" in charted.training_due()["skull"]
    clinic.label(
        charted, blood_loss_ml={each.name: round(300 * each.labels.get("inr", 1.2) % 997) for each in charted.cases()}
    )
    assert "earlier model stands" in charted.train_predictor("blood_loss_ml", using=[])[0].notes[-1]
    assert charted.show("metopic-3").predicted["blood_loss_ml"] == before
    assert "check inr in metopic-4 (115)" in str(charted.train_predictor("blood_loss_ml", using="inr")[0].notes)
    assert "without inr it is no better than a guess" in charted.show("sagittal-0").notes[0]


def test_no_estimate_is_made_for_a_class_of_patient_that_was_never_seen(charted):
    clinic.label(charted, diagnosis={"metopic-3": "normal"})
    assert (charted.show("metopic-3").predicted, "diagnosis is normal" in charted.show("metopic-3").notes[0]) == (
        {},
        True,
    )
