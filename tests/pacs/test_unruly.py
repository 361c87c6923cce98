"""A PACS that cuts its answers, drops images, hangs up and is late."""

import socket
import ssl
from datetime import datetime, timedelta

import pytest
import trustme

from precedent.indexer.pacs.pull import Pulled
from precedent.indexer.workers import Workers
from precedent.records.errors import BusyError, MachineError, PacsError, UsageError
from precedent.records.pacs import MOST_NIGHTS, Peer, Rule, Tls
from precedent.store import scratch
from tests.support import hospital
from tests.support.commands import records, run
from tests.support.hospital import TODAY

XA = Rule(modalities=("XA",))


def add(operator, address, rule=XA, **settings):
    operator.add_pacs(peer := Peer(name="main", address=address, rule=rule, **settings))
    return peer


def pull(operator, **order):
    (summary,) = [each for each in operator.pull(workers=1, **order) if isinstance(each, Pulled)]
    return summary


def listed(operator, **order):
    """The series that a dry run would fetch."""
    *series, summary = operator.pull(dry_run=True, **order)
    assert summary.problem is None
    return sorted(each.source.removeprefix("series ") for each in series if each.status == "would fetch")


def series_of(*studies):
    return sorted(each[0].SeriesInstanceUID for each in studies)


@pytest.mark.parametrize("route", ["dimse", "web"])
def test_answers_that_are_silently_capped_are_got_whole(operator, pacs, stub, route):
    times = ["000000", "000001", "115959.5", "120000", "235959.9", "0815", "1430"]
    held = [stub(number, days, time) for days in (0, 1, 6) for number, time in enumerate(times)]
    pacs.hold(*held)
    pacs.cap = 3
    add(operator, getattr(pacs, route)())
    assert listed(operator) == series_of(*held)
    assert not pacs.sent
    assert not any("PatientName" in each for each in pacs.asked)


def test_a_cap_that_cannot_be_got_round_is_an_error(operator, pacs, stub):
    pacs.hold(*(stub(number, 3, "000000") for number in range(30)))
    pacs.hold(stub(40))
    pacs.cap = 25
    add(operator, pacs.dimse())
    done = pull(operator, dry_run=True)
    assert ("cut its answers short" in done.problem, done.counts) == (True, {"would fetch": 26})


def test_a_server_that_ignores_offset_is_an_error(operator, pacs, stub):
    pacs.hold(*map(stub, range(5)))
    pacs.cap, pacs.ignores_offset = 3, True
    add(operator, pacs.web())
    assert "ignores `offset`" in pull(operator).problem


@pytest.mark.parametrize(
    ("route", "fault"),
    [*(("get", each) for each in ("short", "0xB000", "abort", "silence")), ("move", "short"), ("web", "short")],
)
def test_a_retrieval_that_goes_wrong_is_retried_and_never_indexed_short(operator, pacs, study, route, fault):
    study_uid = pacs.hold(study(1))
    with socket.create_server(("127.0.0.1", 0)) as free:
        pacs.move_port = free.getsockname()[1]
    move_to = f"127.0.0.1:{pacs.move_port}" if route == "move" else None
    add(
        operator,
        pacs.web() if route == "web" else pacs.dimse(),
        move_to=move_to,
        timeout_s=1 + 30 * (fault != "silence"),
    )
    pacs.faults[study_uid] = [fault] * 3
    assert pull(operator).counts == {"failed": 1}
    assert (list(operator.archive.cases()), pacs.sent[study_uid]) == ([], 3)
    pacs.faults[study_uid] = [fault]
    assert pull(operator).counts == {"added": 2}
    assert operator.archive.status().pacs[0].failures == []
    assert not any((operator.archive.path / scratch.FOLDER).iterdir())


def test_a_study_that_always_fails_is_recorded_and_holds_nothing_up(operator, pacs, study):
    bad = pacs.hold(study(1, 2))
    pacs.hold(study(2))
    pacs.faults[bad] = ["short"] * 100
    add(operator, pacs.dimse(), look_back_days=3)
    *_, summary = records("pacs", "pull", status=1)
    assert (summary["counts"], summary["complete_through"]) == ({"failed": 1, "added": 2}, str(TODAY))
    assert f"study {bad}: only 1 of a series' 2 images came" in run("status").stdout
    assert [pull(operator).needs_attention for _ in range(MOST_NIGHTS)] == [True] * (MOST_NIGHTS - 1) + [False]
    assert "--again" in run("status").stdout
    pacs.faults.clear()
    assert pull(operator, again=True).counts == {"added": 2}


def test_missed_nights_and_late_studies_are_caught_up(operator, pacs, stub):
    add(operator, pacs.dimse())
    assert pull(operator, until=TODAY - timedelta(30)).complete_through == str(TODAY - timedelta(30))
    late, missed, too_old = stub(1, 37), stub(2, 29), stub(3, 45)
    pacs.hold(late, missed, too_old)
    assert listed(operator) == series_of(late, missed)
    assert listed(operator, since=TODAY - timedelta(50), until=TODAY - timedelta(30)) == series_of(late, too_old)


def test_a_narrower_pull_does_not_move_the_mark(operator, pacs):
    add(operator, pacs.dimse())
    start = pull(operator, until=TODAY - timedelta(60)).complete_through
    for order in ({"since": TODAY}, {"rule": Rule(body_parts=("HEAD",))}, {"dry_run": True}):
        assert pull(operator, **order).complete_through == start


def test_a_series_that_has_grown_is_fetched_again(operator, pacs, study):
    first, second = study(1)
    pacs.hold([first])
    add(operator, pacs.dimse())
    assert pull(operator).counts == {"added": 1}
    pacs.hold([second])
    assert pull(operator).counts == {"added": 1, "unchanged": 1}
    assert (pull(operator).counts, pacs.sent.total()) == ({}, 2)


def test_the_rule_is_applied_before_any_pixel_moves(operator, pacs, stub):
    infant = {"PatientBirthDate": f"{TODAY - timedelta(200):%Y%m%d}", "PatientAge": "006M", "Modality": "CT"}
    head = stub(1, BodyPartExamined="HEAD", StudyDescription="CT Cranio 3D", **infant)
    chest, adult = stub(2, BodyPartExamined="CHEST", **infant), stub(3, BodyPartExamined="HEAD", Modality="CT")
    pacs.hold(head, chest, adult, stub(4, Modality="MR", BodyPartExamined="HEAD"))
    add(operator, pacs.dimse(), Rule())
    assert listed(operator, rule=Rule(body_parts=("head",))) == series_of(head, adult)
    assert listed(operator, rule=Rule(max_age_months=24)) == series_of(head, chest)
    assert listed(operator, rule=Rule(min_age_months=600, modalities=("CT",))) == series_of(adult)
    assert listed(operator, rule=Rule(descriptions=("cranio",))) == series_of(head)
    with pytest.raises(UsageError, match="say what to take"):
        pull(operator)
    assert not pacs.sent


@pytest.mark.parametrize("route", ["dimse", "web"])
def test_a_registry_names_studies_of_any_date(operator, pacs, stub, tmp_path, route):
    by_accession, by_number = stub(1, 900), stub(2, 3000)
    pacs.hold(by_accession, by_number, stub(3))
    add(operator, getattr(pacs, route)(), Rule())
    (sheet := tmp_path / "registry.csv").write_text("Accession No.,MRN\nACC554431,\n,778899002\n,404")
    assert listed(operator, list=sheet) == series_of(by_accession, by_number)
    said = run("pacs", "pull", "--list", sheet, "--dry-run", status=1).output
    assert "row 4: the PACS has nothing under that number" in said
    assert hospital.leaked(said.encode()) == []


def test_those_who_opted_out_or_were_erased_are_never_fetched(operator, pacs, study, tmp_path):
    pacs.hold(study(1))
    add(operator, pacs.dimse())
    pull(operator)
    operator.erase("778899001")
    (sheet := tmp_path / "opt-out.csv").write_text("MRN\n778899002")
    run("pacs", "opt-out", sheet)
    pacs.hold(study(1), wished := study(2))
    assert (pull(operator, again=True).counts, pacs.sent.total()) == ({}, 1)
    run("pacs", "opt-out", sheet, "--undo")
    assert listed(operator) == series_of(wished)


def test_a_pull_stops_at_its_time_and_never_overlaps_another(operator, pacs, stub):
    pacs.hold(stub(1))
    add(operator, pacs.dimse())
    done = pull(operator, stop_at=datetime.now())
    assert (done.stopped, done.complete_through, pacs.sent) == (True, None, {})
    with operator.archive.catalog.alone("pull"), pytest.raises(BusyError, match="another pull"):
        pull(operator)


def test_a_pacs_that_is_down_is_shown_and_loses_no_day(operator, pacs):
    add(operator, pacs.dimse())
    pacs.close()
    assert "cannot reach" in run("pacs", "pull", "--quiet", status=1).stdout
    assert "cannot reach" in run("pacs", "echo", status=1).stdout
    assert "cannot reach" in run("status").stdout
    assert operator.peers()[0][1].complete_through is None


def test_images_left_by_a_crash_are_deleted(operator, pacs):
    (left := operator.archive.path / scratch.FOLDER / "dead").mkdir(parents=True)
    (left / "image").write_bytes(b"Quixley")
    add(operator, pacs.dimse())
    pull(operator)
    assert not left.exists()


@pytest.mark.parametrize("route", ["dimse", "web"])
def test_tls_checks_both_sides(operator, pacs, stub, tmp_path, route):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    ours, theirs, strange = (str(tmp_path / each) for each in ("ours.pem", "ca.pem", "strange.pem"))
    authority.issue_cert("precedent.example").private_key_and_cert_chain_pem.write_to_path(ours)
    authority.cert_pem.write_to_path(theirs)
    trustme.CA().cert_pem.write_to_path(strange)
    pacs.hold(held := stub(1))
    address = getattr(pacs, route)(context)
    for wrong in (Tls(authority=strange, certificate=ours), Tls(authority=theirs)):
        with pytest.raises(PacsError):
            operator.echo(add(operator, address, tls=wrong, timeout_s=2))
    add(operator, address, tls=Tls(authority=theirs, certificate=ours))
    assert listed(operator) == series_of(held)


def test_a_token_is_read_at_each_use_and_never_stored(operator, pacs, tmp_path):
    (file := tmp_path / "token").write_text("stale\n")
    pacs.token = "s3cret-token"
    peer = add(operator, pacs.web(), token_file=str(file))
    with pytest.raises(PacsError, match="401; check the token"):
        operator.echo(peer)
    file.write_text("s3cret-token\n")
    assert pull(operator).problem is None
    assert b"s3cret" not in hospital.every_byte(operator.archive.path)
    with pytest.raises(UsageError, match="unencrypted"):
        Peer(name="far", address="http://pacs.invalid/dicom-web", token_file=str(file))


def test_a_cap_that_is_lowered_is_noticed(operator, pacs, stub):
    pacs.hold(*(stub(number, number, StudyDescription="Other") for number in range(6)))
    add(operator, pacs.dimse(), Rule(descriptions=("wanted",)))
    pull(operator)
    pacs.hold(wanted := stub(7, 1, "100000", StudyDescription="Wanted"))
    pacs.cap = 4
    assert listed(operator) == series_of(wanted)


def test_a_lost_worker_or_a_listing_that_lapses_loses_no_study(operator, pacs, study, monkeypatch):
    def killed(*_):
        raise MachineError("it crashed its worker")

    pacs.hold(held := study(1, 5))
    add(operator, pacs.dimse(), look_back_days=0)
    with monkeypatch.context() as short_of_memory:
        short_of_memory.setattr(Workers, "result", killed)
        assert pull(operator, since=TODAY - timedelta(9)).counts == {"refused": 2, "failed": 1}
    pacs.images.clear()
    assert pull(operator).counts == {"failed": 1}
    pacs.hold(held)
    assert pull(operator).counts == {"added": 2}


def test_a_rule_that_the_pacs_cannot_answer_is_a_failure(operator, pacs, stub):
    pacs.hold(stub(1, BodyPartExamined=""))
    add(operator, pacs.dimse(), Rule(body_parts=("HEART",)))
    done = pull(operator)
    assert ("lists no body part" in done.problem, done.complete_through) == (True, None)


def test_one_pacs_that_is_badly_set_up_stops_no_other(operator, pacs, tmp_path):
    operator.add_pacs(Peer(name="for-lists", address=pacs.dimse()))
    operator.add_pacs(Peer(name="lapsed", address=pacs.web(), rule=XA, token_file=str(tmp_path / "gone")))
    add(operator, pacs.dimse())
    assert [(each.pacs, each.needs_attention) for each in operator.pull()] == [("lapsed", True), ("main", False)]


def test_an_interrupted_back_fill_is_carried_on(operator, pacs, stub):
    add(operator, pacs.dimse())
    pull(operator)
    pacs.hold(old := stub(1, 100))
    assert pull(operator, since=TODAY - timedelta(120), stop_at=datetime.now()).stopped
    assert "still to do" in run("status").stdout
    assert listed(operator) == series_of(old)
    pacs.images.clear()
    pull(operator)
    assert operator.peers()[0][1].resume_from is None


def test_a_study_that_moves_to_another_patient_is_held_for_review(operator, pacs, study):
    pacs.hold(held := study(1))
    add(operator, pacs.dimse())
    pull(operator)
    for image in held:
        image.PatientID = "4711"
    assert pull(operator).counts == {"refused": 2}
    assert pull(operator, again=True, replace=True).counts == {"updated": 2}
    assert len(operator.cases_of("4711")) == 2
