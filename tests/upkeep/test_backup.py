import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa

from precedent import Archive, Operations
from precedent.records.errors import ArchiveError, RefusedError, UsageError
from precedent.store import copying, schema
from precedent.team.accounts import Accounts
from tests.support import clinic, department, hospital
from tests.support.commands import records, run

PASSPHRASE = "four words kept apart"


def rows(archive):
    changing = ("events", "settings")
    with archive.catalog.reading() as tx:
        return {
            name: tx.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in schema.metadata.tables.items()
            if name not in changing
        }


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_a_backup_restores_whole_into_either_database(filled, tmp_path, cluster, into):
    clinic.fill(filled, sagittal=3, metopic=3)
    filled.train(kind="skull")
    department.hire(filled, "editor")
    Operations(filled).backup(file := tmp_path / "backup", passphrase=PASSPHRASE)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert hospital.leaked(file.read_bytes(), [*hospital.SECRETS, filled.pseudonyms.key.decode()]) == []

    place = {"path": tmp_path / "new", "database_url": cluster.new_database() if into == "postgresql" else ""}
    with pytest.raises(RefusedError, match="not this backup's"):
        Operations.restore(file, **place, passphrase="four other words")
    with pytest.raises(UsageError, match="needs the archive's key"):
        Operations.restore(file, **place)
    assert Operations.restore(file, **place, passphrase=PASSPHRASE).cases == 9
    with Archive(**place) as restored:
        assert rows(restored) == rows(filled)
        clinic.enrol(restored, "later", "sagittal", 1)
        assert "later" in [each.case.name for each in restored.query("sagittal-0").results]


def test_a_backup_is_of_one_moment(filled, tmp_path, monkeypatch):
    def while_in_use(*arguments, copy=copying.replace):
        clinic.enrol(filled, "meanwhile", "sagittal", 1)
        copy(*arguments)

    with monkeypatch.context() as busy:
        busy.setattr(copying, "replace", while_in_use)
        taken = records("backup", tmp_path / "backup")[0]["cases"]
    assert records("restore", tmp_path / "backup", "--replace")[0]["cases"] == taken
    assert records("check", "--dry-run") == []


def test_restoring_over_an_archive_erases_again_and_keeps_its_staff(filled, saved, stored):
    (case,) = filled.cases("kind=spine")
    Operations(filled).erase(case.id)
    department.hire(filled, "viewer")
    assert "--replace" in run("restore", saved, status=2).output
    assert records("restore", saved, "--replace") == [{"cases": 2, "erased_again": 1, "accounts": []}]
    assert case.facts.study_uid.encode() not in stored()
    assert [each.name for each in Accounts(filled.catalog).everyone()] == ["viewer"]


@pytest.mark.parametrize("harm", [lambda whole: whole[:-5000], lambda whole: whole[:9000] + b"\xff?" + whole[9002:]])
def test_a_damaged_backup_changes_nothing(filled, saved, tmp_path, harm):
    (tmp_path / "backup").write_bytes(harm(saved.read_bytes()))
    before = rows(filled)
    assert "checksum" in run("restore", tmp_path / "backup", "--replace", status=1).output
    assert rows(filled) == before


@pytest.mark.parametrize("database_url", [None])
@pytest.mark.parametrize("column", ["measurements", "study_date"])
def test_a_rotten_row_is_found_and_costs_no_backup(filled, tmp_path, column):
    run("backup", file := tmp_path / "backup")
    good = file.read_bytes()
    with filled.catalog.writing() as tx:
        tx.exec_driver_sql(f"UPDATE cases SET {column} = 'z' || {column}")
    for command in (["backup", file], ["check"]):
        assert "restore a backup" in run(*command, status=1).output
    assert file.read_bytes() == good
    assert (records("restore", file, "--replace")[0]["cases"], records("check")) == (3, [])


def test_a_rotten_picture_is_found(filled, tmp_path):
    (spine,) = filled.cases("kind=spine")
    own = schema.renderings.c.case_id == spine.id
    with filled.catalog.writing() as tx:
        png = tx.scalar(sa.select(schema.renderings.c.png).where(own))
        tx.execute(schema.renderings.update().where(own).values(png=png[:3000] + bytes(2000) + png[5000:]))
    assert spine.id in records("check", "--dry-run", status=1)[0]["problem"]


@pytest.mark.parametrize("database_url", [None])
@pytest.mark.parametrize("later", [["erase", "778899001", "--yes"], ["backup", "backup"]])
def test_a_killed_backup_leaves_no_copy_for_long(filled, tmp_path, monkeypatch, later):
    monkeypatch.chdir(tmp_path)
    script = "import os, precedent as p; os.fsync = os._exit; p.Operations(p.Archive()).backup('backup')"
    subprocess.run([sys.executable, "-c", script], check=False)
    assert (len(list(filled.path.glob("scratch/*/*.sqlite"))), len(list(tmp_path.glob(".partial-*")))) == (1, 1)
    run(*later)
    assert not [*filled.path.glob("scratch/*/*"), *(tmp_path.glob(".partial-*") if "backup" in later else ())]


@pytest.mark.parametrize("database_url", [None])
def test_a_running_program_follows_a_catalog_that_is_set_aside(filled, saved):
    assert len(list(filled.cases())) == 3
    for file in filled.path.glob("catalog.sqlite*"):
        file.rename(file.with_name(f"former-{file.name}"))
    with pytest.raises(ArchiveError, match="moved or deleted"):
        filled.status()
    (filled.path / "catalog.sqlite").write_bytes(bytes(5000))
    run("restore", saved, "--replace")
    run("erase", "778899001", "--yes")
    assert len(list(filled.cases())) == 2
    assert records("check") == []


def test_a_backup_never_overwrites_another_kind_of_file(filled, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    run("backup", tmp_path / "thesis.txt", status=2)
    assert (tmp_path / "thesis.txt").read_text() == "years of work"


def test_a_ruined_catalog_is_restored_without_those_erased(saved, from_folder):
    Operations.restore(saved, key=from_folder.path / "pseudonym.key")
    run("erase", "778899001", "--yes")
    with Path(os.environ["PRECEDENT_ARCHIVE"], "catalog.sqlite").open("r+b") as catalog:
        catalog.write(bytes(5000))
    assert "restore a backup" in run("check", status=1).output
    assert records("restore", saved, "--replace") == [{"cases": 2, "erased_again": 1, "accounts": []}]


def test_an_archive_from_a_newer_version_is_refused_untouched(filled, saved):
    with filled.catalog.writing() as tx:
        tx.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    before = rows(filled)
    for command in (["check"], ["restore", saved, "--replace"], ["erase", "778899001", "--yes"]):
        assert "upgrade Precedent" in run(*command, status=1).output
    assert rows(filled) == before


def test_check_mends_vectors_and_has_lost_anatomy_read_again(filled, studies):
    whole, (spine,) = hospital.contents(filled), filled.cases("kind=spine")
    with filled.catalog.writing() as tx:
        tx.execute(schema.vectors.update().where(schema.vectors.c.case_id != spine.id).values(views=b"\xff" * 8))
        tx.execute(schema.anatomies.update().where(schema.anatomies.c.case_id == spine.id).values(npz=b"PK\x03\x04"))
    assert [each["status"] for each in records("check", "--dry-run", status=1)] == ["broken", *["repairable"] * 2]
    assert [each["status"] for each in records("check", status=1)] == ["broken", *["repaired"] * 2]
    assert sorted(each.status for each in filled.ingest(studies, workers=1)) == ["unchanged", "unchanged", "updated"]
    assert (records("check"), hospital.contents(filled)) == ([], whole)


def test_a_lost_key_is_named_and_nothing_is_enrolled_without_it(filled, studies):
    (filled.path / "pseudonym.key").unlink()
    assert "pseudonym.key" in records("check", status=1)[0]["problem"]
    with Archive() as again, pytest.raises(ArchiveError, match="original"):
        again.ingest(studies)


def test_another_archives_backup_never_costs_a_damaged_one_its_key(saved, from_folder):
    with Archive() as own:
        key = own.pseudonyms.key
    (own.path / "catalog.sqlite").write_bytes(bytes(5000))
    with pytest.raises(RefusedError, match="not the one that was backed up"):
        Operations.restore(saved, key=from_folder.path / "pseudonym.key", replace=True)
    assert (own.path / "pseudonym.key").read_bytes().strip() == key


def test_a_move_to_postgresql_leaves_no_catalog_to_use_or_to_keep_the_erased(saved, from_folder, cluster, monkeypatch):
    Operations.restore(saved, key=from_folder.path / "pseudonym.key")
    with monkeypatch.context() as moved:
        moved.setenv("PRECEDENT_DATABASE_URL", cluster.new_database())
        assert "former-catalog.sqlite" in run("restore", saved).stderr
        (case,) = records("cases", "--where", "kind=spine")
        run("erase", case["case"], "--yes")
    assert case["study_uid"].encode() not in hospital.every_byte(Path(os.environ["PRECEDENT_ARCHIVE"]))
    assert "set PRECEDENT_DATABASE_URL" in run("cases", status=1).output


def test_a_restore_keeps_later_merges(filled, saved):
    Operations(filled).merge("778899000", "778899001")
    run("restore", saved, "--replace")
    assert len({each.patient for each in filled.cases()}) == 2


def test_check_writes_a_broken_ledger_again(filled, saved):
    Operations(filled).erase("778899000")
    whole = (ledger := filled.path / "barred.json").read_bytes()
    ledger.write_bytes(whole[:20])
    assert "barred.json cannot be read" in run("restore", saved, "--replace", status=1).output
    assert ([each["status"] for each in records("check")], ledger.read_bytes()) == (["repaired"], whole)
