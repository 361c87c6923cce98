"""The Python API, which the command line is built on."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import platformdirs

from precedent.descriptors import kind_named
from precedent.indexer import corrections, embedding, tracing
from precedent.indexer.analysis import anatomy_of
from precedent.indexer.examples import names_a_case, resolve
from precedent.indexer.readers import Rejected
from precedent.query import filters, overview, staleness, volumes
from precedent.query.answer import Answer, Example, Question
from precedent.query.ask import ask
from precedent.query.lookup import case_named
from precedent.query.search import index_of
from precedent.records.case import Case
from precedent.records.errors import ArchiveError, NoArchiveError, RefusedError, UsageError
from precedent.records.findings import Anatomy, Correction
from precedent.records.lumen import Pixel, Trace
from precedent.records.prediction import Recipe
from precedent.records.user import LOCAL_USER
from precedent.records.view import Tissue, View
from precedent.store import cases, clinical, models, pictures, predictors
from precedent.store.catalog import Catalog, has_embedded_catalog
from precedent.store.pseudonyms import KEY_FILE, Pseudonyms
from precedent.store.pseudonyms import load as load_pseudonyms

if TYPE_CHECKING:
    from precedent.indexer.describe import Description
    from precedent.indexer.report import Ingested
    from precedent.indexer.sheets import ImportReport
    from precedent.indexer.training.correlate import Correlations
    from precedent.indexer.training.evaluate import Evaluation
    from precedent.indexer.training.predictor_fit import Learned
    from precedent.indexer.training.train import Trained

PathLike = str | os.PathLike[str]


class Archive:
    """A folder of past cases, made if it does not exist and `create` is true.

    `path` defaults to PRECEDENT_ARCHIVE, or else the user's data directory. `database_url` names a PostgreSQL
    catalog and defaults to PRECEDENT_DATABASE_URL; with neither, or with "", the catalog is a file in the folder.
    """

    def __init__(self, path: PathLike | None = None, *, database_url: str | None = None, create: bool = True) -> None:
        self.path, url = place(path, database_url)
        if not url and not has_embedded_catalog(self.path):
            # Starting afresh here would quietly split one archive in two.
            if (self.path / KEY_FILE).exists():
                raise ArchiveError(
                    f"{self.path} has a key but no catalog: set PRECEDENT_DATABASE_URL, or restore its catalog file"
                )
            if not create:
                raise NoArchiveError(f"there is no archive in {self.path} yet; `precedent ingest` makes one")
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise ArchiveError(f"cannot make the archive folder {self.path}: {error.strerror}") from error
        self.catalog = Catalog(self.path, url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.catalog.close()

    def ingest(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        kind: str | None = None,
        workers: int | None = None,
        replace: bool = False,
        scheduler: str | None = None,
    ) -> list["Ingested"]:
        """Add the scans in files, folders and zips, and say what became of each. It is safe to repeat."""
        return list(self.ingest_each(paths, kind=kind, workers=workers, replace=replace, scheduler=scheduler))

    def ingest_each(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        kind: str | None = None,
        workers: int | None = None,
        replace: bool = False,
        scheduler: str | None = None,
    ) -> Iterator["Ingested"]:
        """Like `ingest`, but yields each scan as it is committed. It is safe to stop at any point."""
        from precedent.indexer.cluster import open_workers
        from precedent.indexer.ingest import Ingest

        # Other machines have another working folder.
        found = [each.absolute() if scheduler else each for each in _paths(paths)]
        with open_workers(workers, scheduler) as pool:
            yield from Ingest(self.catalog, self.pseudonyms, kind, replace=replace).run(found, pool)
        self.refresh_indexes()

    def import_sheet(self, path: PathLike, *, author: str = LOCAL_USER, **options: Any) -> "ImportReport":
        """Add labels and outcomes from a CSV, TSV or xlsx file. The options are those of `SheetOptions`."""
        from precedent.indexer.sheets import SheetOptions, import_sheet

        if options.get("kind"):
            kind_named(options["kind"])
        report = import_sheet(
            self.catalog, self.pseudonyms, Path(path), SheetOptions(**options), reserved=filters.fields(), author=author
        )
        if not options.get("dry_run"):
            embedding.refresh(self.catalog)
        return report

    def drop_column(self, name: str) -> int:
        """Remove an imported column, and say how many cases had a value in it. What was learned from it goes too."""
        with self.catalog.writing() as tx:
            count = clinical.drop_column(tx, name)
            predictors.retire(tx, clinical.columns(tx))
            for model in models.all_active(tx):
                if model.calibration and model.calibration.column == name:
                    pictures.forget_calibration(self.path, model.kind)
        embedding.retire(self.catalog, name)
        self.refresh_indexes()
        return count

    def correct(
        self,
        case: str,
        *,
        rename: Mapping[str, str] | None = None,
        exclude: str | Iterable[str] = (),
        include: str | Iterable[str] = (),
        fractured: str | Iterable[str] = (),
        not_fractured: str | Iterable[str] = (),
        reset: bool = False,
    ) -> overview.Detail:
        """Rename a spine's levels, or say which to use or which are fractured, and return the case as it then is."""
        correction = Correction(
            rename=rename or {},
            exclude=_texts(exclude),
            include=_texts(include),
            fractured=_texts(fractured),
            not_fractured=_texts(not_fractured),
            reset=reset,
        )
        return self.show(corrections.correct(self.catalog, case, correction, LOCAL_USER))

    def train(
        self,
        *,
        kind: str | None = None,
        label: str | None = None,
        dxa: str | None = None,
        advance: Callable[[int], None] = lambda _: None,
    ) -> list["Trained"]:
        """Learn the ranking from the archive's cases, for one kind or for each. `advance` is told of cases embedded."""
        from precedent.indexer.training.material import Subject
        from precedent.indexer.training.train import train

        kinds = [kind_named(name) for name in self._kinds(kind)]
        if label and len(kinds) > 1:
            with self.catalog.reading() as tx:
                kinds = [each for each in kinds if Subject.choose(tx, each, label).is_recorded(tx)]
            if not kinds:
                raise UsageError(f"no case from before surgery has a class in {label}")
        trained = [train(self.catalog, self.path, each, label, dxa, advance) for each in kinds]
        self.refresh_indexes()
        return trained

    def train_predictor(
        self, column: str, *, kind: str | None = None, advance: Callable[[int], None] = lambda _: None, **recipe: Any
    ) -> list["Learned"]:
        """Learn to predict a label or an outcome, for each kind that has it. The options are those of `Recipe`."""
        from precedent.indexer.training.predicting import learn_each

        return learn_each(self.catalog, self._kinds(kind), Recipe(column=column, **recipe), advance)

    def forget_predictor(self, column: str, *, kind: str | None = None) -> None:
        from precedent.indexer.training.predicting import forget

        forget(self.catalog, self._kinds(kind), column)

    def training_due(self) -> dict[str, str]:
        """The kinds that should be trained, or trained again, with the reason."""
        with self.catalog.reading() as tx:
            return {
                model.kind: reason for model in models.all_active(tx) if (reason := staleness.training_due(tx, model))
            }

    def evaluate(
        self,
        *,
        kind: str | None = None,
        label: str | None = None,
        k: int = 5,
        where: str | Iterable[str] = (),
        plot: PathLike | None = None,
        advance: Callable[[int], None] = lambda _: None,
    ) -> "Evaluation | Correlations":
        """Cross-validate against a label, or correlate a numeric column. `advance` is told of each fold."""
        from precedent.indexer.training.assess import assess
        from precedent.indexer.training.plots import plot as draw

        file = pictures.named_png(Path(plot)) if plot else None
        names = self._kinds(kind)
        if len(names) > 1:
            raise UsageError(f"say which kind to evaluate: {', '.join(names)}")
        found = assess(
            self.catalog,
            kind_named(names[0]),
            label,
            Question(k=k, where=_texts(where)),
            advance,
        )
        if file:
            pictures.write(draw(found), file)
        return found

    def subclasses(self) -> list[overview.Subclass]:
        """The groups of like shape that training found within each class."""
        with self.catalog.reading() as tx:
            return overview.subclasses(tx)

    @staticmethod
    def describe(
        paths: PathLike | Iterable[PathLike], *, kind: str | None = None, out: PathLike | None = None
    ) -> list["Description"]:
        """Measure scans without keeping them, and write their pictures under `out`. It needs no archive."""
        from precedent.indexer.describe import describe

        return list(describe(_paths(paths), kind, Path(out) if out else None))

    def query(self, example: PathLike, *, kind: str | None = None, **question: Any) -> Answer:
        """The precedents of one case or scan. The options are those of `Question`."""
        found = list(self.query_each(example, kind=kind, **question))
        answers = [each for each in found if isinstance(each, Answer)]
        if len(answers) > 1:
            raise UsageError(f"{example} holds {len(answers)} scans; name one, or use query_each")
        if not answers:
            raise RefusedError(
                "; ".join(f"{each.source}: {each.reason}" for each in found if isinstance(each, Rejected))
            )
        return answers[0]

    def query_each(
        self, examples: PathLike | Iterable[PathLike], *, kind: str | None = None, **question: Any
    ) -> Iterator[Answer | Rejected]:
        """An answer for each case's id or name, and for each scan in the files and folders; or why a scan has none."""
        asked = Question(**question)
        with self.catalog.reading() as tx:
            filters.read(tx, asked.where)  # Fail before any scan is read.
        typed = [os.fspath(each) for each in _listed(examples)]
        for example in resolve(self.catalog, lambda: self.pseudonyms, typed, kind):
            if isinstance(example, Rejected):
                yield example
                continue
            yield self.answer(example, asked)

    def answer(self, example: Example, question: Question, *, files: bool = True) -> Answer:
        """For an example that has been read already. Without `files`, the results' renderings are not written out."""
        embedding.ensure_model(self.catalog, kind_named(example.case.kind))
        with self.catalog.reading() as tx:
            return ask(tx, self.path, example, question, files=files)

    def trace(self, example: PathLike, start: Pixel, end: Pixel, *, out: PathLike | None = None) -> Trace:
        """Follow a vessel between two (x, y) pixels of a case or a scan, and draw it in the PNG `out`."""
        return tracing.trace(*self.anatomy(example), start, end, Path(out) if out else None)

    def render(self, example: PathLike, out: PathLike, **view: Any) -> Sequence[Tissue]:
        """Draw a CT case or scan in the PNG `out`, and return its tissues. The options are those of `View`."""
        return volumes.render(self.anatomy(example)[1], View(**view), Path(out))

    def anatomy(self, example: PathLike) -> tuple[str, Anatomy]:
        """With its kind, of a case or a scan."""
        with self.catalog.reading() as tx:
            if not names_a_case(tx, os.fspath(example)):
                return anatomy_of(Path(example))
            case = case_named(tx, os.fspath(example))
            return case.kind, cases.anatomy(tx, case.id)

    def cases(self, where: str | Iterable[str] = ()) -> Iterator[Case]:
        """The cases that pass every filter."""
        with self.catalog.reading() as tx:
            yield from cases.matching(tx, filters.read(tx, _texts(where)))

    def why_no_cases(self, where: Iterable[str]) -> list[str]:
        """What each filter does alone, in words."""
        with self.catalog.reading() as tx:
            return filters.why_none(tx, list(where))

    def show(self, case: str) -> overview.Detail:
        """One case in full, by its id or name."""
        with self.catalog.reading() as tx:
            return overview.detail(tx, self.path, case_named(tx, case))

    def status(self) -> overview.Status:
        with self.catalog.reading() as tx:
            return overview.status(tx, self.path, self.catalog.location)

    def _kinds(self, named: str | None) -> list[str]:
        with self.catalog.reading() as tx:
            names = [kind_named(named).name] if named else list(cases.census(tx))
        if not names:
            raise RefusedError("the archive has no cases yet; add some with `precedent ingest`")
        return names

    def refresh_indexes(self) -> None:
        """Opening an index brings it up to date, which spares the next query that."""
        with self.catalog.reading() as tx:
            for model in models.all_active(tx):
                index_of(tx, self.path, model.kind)

    @cached_property
    def pseudonyms(self) -> Pseudonyms:
        return load_pseudonyms(self.catalog, self.path)


def place(path: PathLike | None, database_url: str | None) -> tuple[Path, str | None]:
    """An archive's folder and database, with their defaults."""
    url = os.environ.get("PRECEDENT_DATABASE_URL") if database_url is None else database_url
    default = os.environ.get("PRECEDENT_ARCHIVE") or platformdirs.user_data_path("precedent") / "archive"
    return Path(path or default).expanduser().absolute(), url


def _texts(one_or_many: str | Iterable[str]) -> list[str]:
    return [one_or_many] if isinstance(one_or_many, str) else list(one_or_many)


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in _listed(paths)]
