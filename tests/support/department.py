"""An archive of all three kinds with its staff, made without files or workers so that the web tests are quick."""

import csv
import re
import threading
from contextlib import contextmanager
from functools import cache

from waitress import wasyncore

from precedent.demo import CLINICS
from precedent.descriptors import analyse, kind_named
from precedent.indexer import embedding, identify
from precedent.indexer.readers import Item
from precedent.records.user import ROLES
from precedent.store import enrolment, models
from precedent.team.accounts import Accounts
from precedent.web.server import listening
from precedent.web.settings import Settings
from tests.support import clinic

PASSWORD = "three plain words"
PATIENTS = {"skull": 2, "spine": 3, "vessel": 5}


@cache
def scanned():
    visits = [visit for kind, count in PATIENTS.items() for patient in range(count) for visit in CLINICS[kind](patient)]
    return [(visit, analyse(visit.scan())) for visit in visits]


def fill(archive):
    """Returns each case's id, by its accession number or its name."""
    for visit, findings in scanned():
        item = Item(
            source="", key=visit.identity.accession, version="", load=None, identity=visit.identity, facts=visit.facts
        )
        entry = identify.entry(item, archive.pseudonyms)
        embedding.ensure_model(archive.catalog, kind_named(findings.kind))
        with archive.catalog.writing() as tx:
            enrolment.put(tx, entry, findings, 1)
            embedding.take_in(tx, models.required(tx, findings.kind), entry.case, findings.anatomy)
    rows = [{"accession": visit.identity.accession, **visit.chart} for visit, _ in scanned()]
    with (sheet := archive.path / "charts.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    assert not archive.import_sheet(sheet).problems
    names = clinic.fill(archive, sagittal=4, metopic=4)
    return {row["accession"]: archive.pseudonyms.case(row["accession"]) for row in rows} | {
        each: f"c-{each}" for each in names
    }


def hire(archive, *roles, name=None):
    """An account for each role, named after it."""
    accounts = Accounts(archive.catalog)
    for role in roles or ROLES:
        accounts.accept(accounts.add(name or role, role), "", PASSWORD)


class Visitor:
    """A browser's cookies and form tokens, without the browser."""

    def __init__(self, app, name=None):
        self.client = app.test_client()
        self.get = self.client.get
        self.token = self._token("/sign-in")
        if name:
            assert self.post("/sign-in", name=name, password=PASSWORD).status_code == 303
            self.token = self._token("/upload")

    def post(self, address, form=(), **fields):
        return self.client.post(address, data={**dict(form), **fields}, headers={"X-CSRFToken": self.token})

    def _token(self, address):
        return re.search(r'name="csrf_token" value="([^"]+)"', self.get(address).text)[1]


@contextmanager
def serving(archive, **settings):
    """The real server, on a free port of loopback."""
    with listening(archive, Settings(port=0, **settings)) as server:
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server._waitress.trigger.pull_trigger(lambda: wasyncore.close_all(server._waitress._map))
            thread.join()
            server._waitress.task_dispatcher.shutdown()
