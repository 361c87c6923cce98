"""Search in large archives, beside the same exact query in pgvector; and the command as a whole process.

It needs a PostgreSQL with pgvector first on the path, such as conda-forge's.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psycopg

from benchmarks import population
from benchmarks.timing import best_of
from precedent import Archive, Operations
from precedent.query import filters
from precedent.query.search import Search, index_of
from precedent.records.filter import NOT_AFTER_SURGERY
from precedent.store import cases, models, vectors
from precedent.store.candidates import Eligibility
from tests.support import clinic, postgres

SIZES, K, EXAMPLES = (100_000, 1_000_000), 10, 9
FILTERS = {"all": ([], "true"), "half": (["sex=F"], "sex = 'F'"), "1%": (["age_months=3"], "age_months = 3")}
# The vector lies in the case's own row, and nothing is asked about surgery dates or reconstructions: both favour it.
PGVECTOR = """
SELECT * FROM (SELECT DISTINCT ON (patient) * FROM (
    SELECT id, patient, least(v <-> %s::vector, v <-> %s::vector) AS distance FROM embedded
    WHERE NOT excluded AND patient != %s AND {} ORDER BY distance LIMIT 40
) nearest ORDER BY patient, distance) best JOIN cases USING (id) ORDER BY distance LIMIT 10
"""


def search(archive, case, views, where):
    """Filter, rank, one for each patient, and their labels and outcomes."""
    with archive.catalog.reading() as tx:
        model = models.required(tx, "skull")
        eligible = Eligibility(filters=[*filters.read(tx, where), NOT_AFTER_SURGERY], not_patients=[case.patient])
        index = index_of(tx, archive.path, "skull")
        hits = Search(index=index, views=views, weights=model.weights, eligibility=eligible).nearest(tx, K)
        return [hit.case.id for hit in hits]


def embed(archive, connection, examples):
    """Returns each example's views, as text."""
    connection.execute(
        "CREATE EXTENSION IF NOT EXISTS vector; DROP TABLE IF EXISTS embedded; "
        "CREATE TEMP TABLE new (id bigint, v vector)"
    )
    with archive.catalog.reading() as tx:
        model = models.required(tx, "skull")
        with connection.cursor().copy("COPY new FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["bigint", "bytea"])
            for ids, block in vectors.after(tx, model, 0):
                scaled = model.scaled(block, model.weights).astype(">f4")
                head = np.array([scaled.shape[1], 0], ">i2").tobytes()
                for row, own in zip(ids.tolist(), scaled, strict=True):
                    copy.write_row((row, head + own.tobytes()))
        views = {
            each.id: [str(own.tolist()) for own in model.scaled(vectors.views(tx, model, each.id), model.weights)]
            for each in examples
        }
    connection.execute(
        "CREATE TABLE embedded AS SELECT c.id, patient, excluded, sex, age_months, v "
        "FROM new JOIN vectors USING (id) JOIN cases c ON c.id = case_id; DROP TABLE new"
    )
    connection.execute("VACUUM ANALYZE embedded")
    return views


def typical(task, examples):
    return 1000 * np.median([best_of(3, lambda each=each: task(each)) for each in examples])


def report(title, theirs, ours):
    print(f"{title:18}{theirs:7.1f} ms", *(f"{each:10.1f} ms {theirs / each:5.1f} x" for each in ours))


def process(*arguments, url=""):
    environment = os.environ | {"PRECEDENT_DATABASE_URL": url}
    return best_of(
        7, lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    )


def compare(archives, url, size):
    ids = [population.grow(each, size) for each in archives].pop()
    with archives[0].catalog.reading() as tx:
        examples = list(cases.get(tx, ids[:EXAMPLES]).values())
        own_views = {each.id: vectors.views(tx, models.required(tx, "skull"), each.id) for each in examples}
    print(f"\n{size:,} cases{'pgvector':>14}{'PostgreSQL':>22}{'SQLite':>22}")
    with psycopg.connect(url, autocommit=True) as connection:
        views = embed(archives[0], connection, examples)
        for title, (where, condition) in FILTERS.items():

            def rival(case, query=PGVECTOR.format(condition)):  # noqa: B008
                return [row[0] for row in connection.execute(query, [*views[case.id], case.patient])]

            assert all(
                search(own, each, own_views[each.id], where) == rival(each) for each in examples for own in archives
            )
            theirs = typical(rival, examples)
            ours = [
                typical(lambda case, own=own, where=where: search(own, case, own_views[case.id], where), examples)
                for own in archives
            ]
            report(f"{title} eligible", theirs, ours)
    ages = itertools.count(13)  # A search gains from earlier ones with its filter, and these have none.
    ours = [
        typical(lambda case, own=own: search(own, case, own_views[case.id], [f"age_months={next(ages) / 4}"]), examples)
        for own in archives
    ]
    report("1%, a new filter", theirs, ours)
    print(
        f"{'A whole answer':28}",
        *(f"{typical(lambda case, own=own: own.query(case.id), examples):10.1f} ms{'':8}" for own in archives),
    )
    unit = process("-c", "import faiss, sqlalchemy.orm, psycopg")
    commands = [
        process("-m", "precedent", "query", ids[0], "--archive", own.path, url=place)
        for own, place in zip(archives, (url, ""), strict=True)
    ]
    print(f"{'Command, over imports':28}", *(f"{1000 * each:10.0f} ms {each / unit:5.2f} x" for each in commands))
    for archive in archives:
        before, start = sorted((archive.path / "index").iterdir()), time.perf_counter()
        clinic.enrol(archive, f"one-more-{size}", "sagittal", 1, patient=examples[0].patient)
        archive.refresh_indexes()
        archive.training_due()
        is_kept = before == sorted((archive.path / "index").iterdir())
        print(
            f"Adding a case: {time.perf_counter() - start:.2f} s, and the index is {'kept' if is_kept else 'rebuilt'}"
        )


def main(folder, cluster):
    backup, url = population.seed(folder / "seed"), cluster.new_database()
    places = [{"path": folder / "postgresql", "database_url": url}, {"path": folder / "sqlite", "database_url": ""}]
    for each in places:
        Operations.restore(**backup, **each)
    for size in SIZES:
        compare([Archive(**each) for each in places], url, size)
    print(f"\n--help, over a bare interpreter: {process('-m', 'precedent', '--help') / process('-c', 'pass'):.1f} x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, postgres.Cluster(postgres.programs()) as running:
        main(Path(scratch), running)
