"""Any history of an archive, beside a model of it that is searched by brute force."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from precedent import Archive, Operations
from precedent.descriptors.vectors import vectorise
from precedent.indexer.analysis import anatomy_of
from precedent.indexer.ingest import Ingest
from precedent.indexer.workers import Workers
from precedent.store import models

PICKS = st.sets(st.integers(0, 14), min_size=1, max_size=6)


class History(RuleBasedStateMachine):
    def __init__(self, anatomies, workers, new_url):
        super().__init__()
        self.anatomies, self.workers, self.files = anatomies, workers, list(anatomies)
        self.folder = tempfile.TemporaryDirectory()
        self.archive = Archive(self.folder.name, database_url=new_url())
        self.grades, self.erased = {}, set()

    def teardown(self):
        self.archive.close()
        self.folder.cleanup()

    @initialize(picks=PICKS)
    def begin(self, picks):
        self.ingest(picks | {0, 7})

    @rule(picks=PICKS)
    def ingest(self, picks):
        files = [self.files[at] for at in sorted(picks)]
        expected = [
            "skipped" if each in self.erased else "unchanged" if each in self.grades else "added" for each in files
        ]
        ingest = Ingest(self.archive.catalog, self.archive.pseudonyms, None, replace=False)
        assert [each.status for each in ingest.run(files, self.workers)] == expected
        self.grades = dict.fromkeys(set(files) - self.erased) | self.grades

    @rule(picks=PICKS, grade=st.sampled_from(["mild", "severe"]))
    def import_sheet(self, picks, grade):
        (sheet := Path(self.folder.name, "sheet.csv")).write_text(
            "file,diagnosis\n" + "".join(f"{self.files[at].name},{grade}\n" for at in picks)
        )
        self.archive.import_sheet(sheet)
        self.grades |= {self.files[at]: grade for at in picks if self.files[at] in self.grades}

    @rule()
    def train(self):
        assert self.archive.train()[0].cases == len(self.grades)

    @precondition(lambda self: len(self.grades) > 1)
    @rule(at=st.integers(0, 14))
    def erase(self, at):
        self.erased.add(file := sorted(self.grades)[at % len(self.grades)])
        del self.grades[file]
        Operations(self.archive).erase(file.name)

    @invariant()
    def queries_agree(self):
        assert {each.name: each.labels.get("diagnosis") for each in self.archive.cases()} == {
            each.name: grade for each, grade in self.grades.items()
        }
        with self.archive.catalog.reading() as tx:
            model = models.required(tx, "skull")
        example, *others = sorted(self.grades)
        vectors = {each: vectorise(model, self.anatomies[each])[None].astype(float) for each in self.grades}
        distances = {each: model.distances(vectors[example], vectors[each], model.weights).item() for each in others}
        for where in [[], *[["diagnosis=mild"]] * ("mild" in self.grades.values())]:
            nearest = [each for each in sorted(others, key=distances.get) if not where or self.grades[each] == "mild"][
                :4
            ]
            found = self.archive.query(example.name, k=4, where=where).results
            assert [(each.case.name, each.distance) for each in found] == [
                (each.name, pytest.approx(distances[each], rel=1e-3)) for each in nearest
            ]


def test_any_history_agrees_with_brute_force(photographs, database_url, request):
    anatomies = {each: anatomy_of(each)[1] for each in sorted(photographs.glob("*.ply"))}
    new_url = request.getfixturevalue("cluster").new_database if database_url else str
    quick = settings(
        max_examples=4,
        stateful_step_count=9,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    with Workers(1) as workers:
        run_state_machine_as_test(lambda: History(anatomies, workers, new_url), settings=quick)
