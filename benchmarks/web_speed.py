"""What pages cost the server as the archive grows, and whether twenty users can search during an ingest."""

import itertools
import re
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from benchmarks import population, real_data
from precedent import Archive, Operations
from precedent.team.office import Office
from precedent.web.app import create_app
from precedent.web.settings import Settings
from tests.support import department, postgres

SIZES, USERS, SECONDS = (1000, 100_000), 20, 60
PAGES = {
    "Results": "/cases/{case}/precedents",
    "Results, filtered": "/cases/{case}/precedents?is.sex=F&max.age=11&age_in=months",
    "Gallery": "/?kind=skull&page={turn}",
    "Gallery, filtered": "/?kind=skull&is.sex=F&is.diagnosis=metopic&page={turn}",
    "Map": "/map?example={case}",
}


def costs(archive, ids):
    """For each page, the milliseconds of its first request, and the median of twenty for other cases or pages."""
    with closing(Office(archive)) as office:
        visitor = department.Visitor(create_app(office, Settings()), "viewer")

        def cost(address):
            start = time.perf_counter()
            assert visitor.get(address).status_code == 200
            return 1000 * (time.perf_counter() - start)

        found = {
            title: [cost(address.format(case=case, turn=1 + turn % 4)) for turn, case in enumerate(ids[:21])]
            for title, address in PAGES.items()
        }
    return {title: (each[0], np.median(each[1:])) for title, each in found.items()}


def search_for_a_while(address, ids):
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    token = re.search(r'csrf_token" value="([^"]+)', browser.open(f"{address}/sign-in").read().decode())[1]
    form = {"name": ids.pop(), "password": department.PASSWORD, "csrf_token": token}
    browser.open(f"{address}/sign-in", urllib.parse.urlencode(form).encode())
    times, errors, end = [], 0, time.monotonic() + SECONDS
    for case in itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(ids)):
        start = time.perf_counter()
        try:
            errors += b"Similarity" not in browser.open(f"{address}/cases/{case}/precedents", timeout=30).read()
        except OSError:
            errors += 1
        times.append(time.perf_counter() - start)
    return times, errors


def crowd(archive, url, ids):
    """Each user asks again as soon as they are answered."""
    command, names = [sys.executable, "-m", "precedent", "--archive", archive.path], [f"user{n}" for n in range(USERS)]
    for name in names:
        department.hire(archive, "viewer", name=name)
    environment, folders = (
        {"PRECEDENT_DATABASE_URL": url},
        [real_data() / each for each in ("vessel-arcade/segments-train/images",)],
    )
    with ExitStack() as stack:

        def started(*arguments):
            process = stack.enter_context(
                subprocess.Popen(
                    [*command, *arguments],
                    env=environment,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    text=True,
                )
            )
            stack.callback(process.terminate)
            return process

        address = re.search(r"http://[\d.:]+\d", started("serve", "--port", "0").stdout.readline())[0]
        before, ingest = archive.status().kinds["skull"].cases, started("ingest", *folders)
        with ThreadPoolExecutor(USERS) as pool:
            done = list(pool.map(lambda n: search_for_a_while(address, [*ids[n::USERS], names[n]]), range(USERS)))
        assert ingest.poll() is None, "the ingest must outlast the searches"
    times, added = (
        np.concatenate([each for each, _ in done]),
        sum(each.cases for each in archive.status().kinds.values()) - before,
    )
    print(
        f"{USERS} users, while {added} cases were added: {len(times)} searches, {sum(each for _, each in done)} errors;"
    )
    print(f"  median {np.median(times):.2f} s, slowest {times.max():.2f} s")


def main(scratch, backup, new_url):
    found = []
    for size in SIZES:
        Operations.restore(**backup, path=scratch / str(size), database_url=(url := new_url()))
        with Archive(scratch / str(size), database_url=url) as archive:
            ids = population.grow(archive, size, pictures=True)
            department.hire(archive, "viewer")
            found.append(costs(archive, ids))
            if size == SIZES[-1]:
                print(f"{'':20}{SIZES[0]:>10,}{SIZES[1]:>10,}{'Ratio':>8}{'First':>10}")
                for title in PAGES:
                    (_, small), (first, large) = (each[title] for each in found)
                    print(f"{title:20}{small:7.1f} ms{large:7.1f} ms{large / small:8.2f}{first:7.0f} ms")
                crowd(archive, url, ids)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, postgres.Cluster(postgres.programs()) as cluster:
        backup = population.seed(Path(folder, "seed"))
        for name, new_url in (("SQLite", str), ("PostgreSQL", cluster.new_database)):
            print(name)
            main(Path(folder, name), backup, new_url)
