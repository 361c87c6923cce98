import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from precedent.query import filters
from precedent.query.search import Search
from precedent.records.model import Facet, Model
from precedent.store import base_file, candidates, index, models, schema, sketches, vectors
from precedent.store.candidates import Eligibility
from tests.support.records import add_case

FACETS = (Facet("a", 3, 1.0), Facet("b", 2, 0.5))


class World:
    """A catalog of random vectors, beside a plain copy that is searched by brute force."""

    def __init__(self, catalog, folder, size):
        self.catalog, self.folder, self.rng, self.cases = catalog, folder, np.random.default_rng(0), {}
        with catalog.writing() as tx:
            self.model = models.add(tx, Model(kind="skull", descriptor_version=1, facets=FACETS))
            models.activate(tx, self.model)
        self.add(size)

    def add(self, count, **facts):
        with self.catalog.writing() as tx:
            for _ in range(count):
                case = f"c{self.rng.integers(10**9)}"
                row = {"patient": f"p{self.rng.integers(100)}", "age_months": float(self.rng.integers(100))} | facts
                add_case(tx, case, **row)
                self.put(tx, case, row)
        return case

    def put(self, tx, case, row):
        views = self.rng.normal(5, size=(2, 5)).astype(np.float32)
        vectors.put(tx, self.model, case, views)
        self.cases[case] = row | {"vector": views[0]}

    def search(self, views, k=5, weights=(1, 0.5), where=(), **eligibility):
        eligible = Eligibility(filters=filters.parse(where, filters.fields()), **eligibility)
        with self.catalog.reading() as tx:
            found = index.Index(self.folder, tx, self.model, [self.model.weights])
            search = Search(
                index=found, views=np.atleast_2d(views), weights=np.array(weights, float), eligibility=eligible
            )
            return [(hit.case.id, hit.distance) for hit in search.nearest(tx, k)]

    def expected(self, views, k=5, weights=(1, 0.5), younger=1000, not_patients=()):
        scale, best = np.repeat(weights, [3, 2]), {}
        squares = {
            case: ((row["vector"] - np.atleast_2d(views)) ** 2 @ scale).min() for case, row in self.cases.items()
        }
        for case in sorted(squares, key=squares.get):
            row = self.cases[case]
            if row["age_months"] < younger and row["patient"] not in not_patients:
                best.setdefault(row["patient"], (case, pytest.approx(np.sqrt(squares[case]), abs=1e-5)))
        return list(best.values())[:k]

    @property
    def base_file(self):
        (file,) = (self.folder / base_file.FOLDER).iterdir()
        return file


@pytest.fixture
def world(catalog, tmp_path, monkeypatch):
    monkeypatch.setattr(sketches, "COMPONENTS", 2)  # So that a sketch leaves much out.
    return World(catalog, tmp_path, 200)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(
    seed=st.integers(0, 1000),
    k=st.integers(1, 120),
    younger=st.sampled_from([0, 2, 10, 50, 1000]),
    weight=st.just(0.5) | st.floats(0, 9),
)
def test_search_is_exact_under_any_filter_and_weights(world, seed, k, younger, weight):
    views = np.random.default_rng(seed).normal(5, size=(2, 5))
    asked = {"k": k, "weights": (1, weight), "not_patients": ["p1", "p2"]}
    assert world.search(views, where=[f"age_months<{younger}"], **asked) == world.expected(
        views, younger=younger, **asked
    )


def test_a_rare_filter_lists_the_eligible_first(world, monkeypatch):
    monkeypatch.setattr("precedent.query.search._MOST_UNFILTERED", 40)
    assert world.search(np.full(5, 5), where=["age_months<2"]) == world.expected(np.full(5, 5), younger=2) != []


def test_a_filter_that_keeps_wasting_look_ups_is_listed_until_the_next_change(world, monkeypatch):
    def listed():
        with world.catalog.reading() as tx:
            eligibility = Eligibility(filters=filters.parse(["age_months<2"], filters.fields()))
            return candidates.listing(tx, world.model, eligibility).rows

    def search(seed):
        views = np.random.default_rng(seed).normal(5, size=5)
        assert world.search(views, where=["age_months<2"]) == world.expected(views, younger=2)

    monkeypatch.setattr("precedent.query.search._MOST_UNFILTERED", 2500)
    search(0)
    assert listed() is None
    for seed in range(20):
        search(seed)
    assert len(listed()) == sum(each["age_months"] < 2 for each in world.cases.values())
    case = world.add(1, age_months=0.0)
    assert world.search(world.cases[case]["vector"], k=1, where=["age_months<2"]) == [(case, 0)]


def test_a_new_case_is_found_without_a_new_base_file(world):
    world.search(np.zeros(5))
    before, case = world.base_file, world.add(1)
    assert world.search(world.cases[case]["vector"], k=1) == [(case, 0)]
    assert world.base_file == before


def test_an_index_that_is_far_behind_is_rebuilt(world, monkeypatch):
    monkeypatch.setattr(index, "_MOST_NEWER_ROWS", 3)
    world.search(np.zeros(5))
    before = world.base_file
    world.add(4)
    assert world.search(np.zeros(5)) == world.expected(np.zeros(5))
    assert world.base_file != before


def test_erased_and_changed_cases_leave_no_ghost(world):
    erased, changed = list(world.cases)[:2]
    old = [world.cases[case]["vector"] for case in (erased, changed)]
    world.search(old[0])
    with world.catalog.writing() as tx:
        tx.execute(schema.cases.delete().where(schema.cases.c.id == erased))
        row = {name: world.cases[changed][name] for name in ("patient", "age_months")}
        add_case(tx, changed, **row)
        world.put(tx, changed, row)
    del world.cases[erased]
    assert [world.search(vector) for vector in old] == [world.expected(vector) for vector in old]


def rot(file):
    """Change the vectors in a way that leaves the file's size and date as they were."""
    before, content = file.stat(), bytearray(file.read_bytes())
    content[1000:5000] = b"\xff" * 4000
    file.write_bytes(content)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(file.read_bytes()[:300]),
        lambda file: file.write_bytes(bytes(file.stat().st_size)),
        lambda file: file.rename(file.with_name("skull.x.faiss")),
        rot,
    ],
    ids=["deleted", "truncated", "zeroed", "renamed", "rotten"],
)
def test_a_damaged_index_heals(world, damage):
    probe = np.full(5, 5)
    world.search(probe)
    healthy = world.base_file.read_bytes()
    damage(world.base_file)
    assert world.search(probe, k=50) == world.expected(probe, k=50)
    assert world.base_file.read_bytes() == healthy


def test_rot_that_the_checksum_misses_is_caught_against_the_catalog(world, monkeypatch):
    monkeypatch.setattr(base_file, "_PAGE", 16)
    monkeypatch.setattr(base_file, "_PAGES_CHECKED", 1)
    case = next(iter(world.cases))
    vector = world.cases[case]["vector"]
    world.search(vector)
    file, before = world.base_file, world.base_file.stat()
    healthy = file.read_bytes()
    file.write_bytes(healthy.replace(vector.tobytes(), (2 * vector).tobytes()))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert world.search(vector) == world.expected(vector)
    assert world.base_file.read_bytes() == healthy


def test_the_best_eligible_reconstruction_stands_for_a_study(world):
    study = {"patient": "twice", "study_uid": "1.2"}
    thick, thin = world.add(1, quality=-5, age_months=500, **study), world.add(1, quality=-1, age_months=600, **study)
    probe = world.cases[thick]["vector"]
    assert [case for case, _ in world.search(probe, where=["age_months>400"])] == [thin]
    assert [case for case, _ in world.search(probe, where=["age_months=500"])] == [thick]
