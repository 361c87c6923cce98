"""The trained ranking on real infants, with everything learned inside the fold."""

import itertools
import shutil
import tempfile
from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.model_selection import StratifiedKFold

from benchmarks import real_data
from precedent import Archive
from precedent.cli import scores
from precedent.store import schema
from tests.support import real

INFANTS = real_data() / "skull-infants"
LABELS = real.diagnoses(real_data())
NAMES, CLASSES = np.array(list(LABELS)), np.array(list(LABELS.values()))


def holding_out(whole, folder, names):
    """A trained archive that has never met some heads."""
    archive = Archive(shutil.copytree(whole.path, tempfile.mkdtemp(dir=folder), dirs_exist_ok=True), database_url="")
    with archive.catalog.writing() as tx:
        tx.execute(schema.cases.delete().where(schema.cases.c.name.in_(names)))
    archive.train()
    return archive


def answers(archive, names, k):
    return zip(names, archive.query_each([INFANTS / "meshes" / name for name in names], k=k), strict=True)


def through_queries(whole, folder, folds):
    """As a user would meet it: each head is a file that is new to the archive."""
    radii = np.array([np.linalg.norm(real.read(INFANTS / "meshes" / name).vertices, axis=1) for name in NAMES])
    radii /= radii.mean(axis=1, keepdims=True)
    plain, row = cdist(radii, radii), {name: index for index, name in enumerate(NAMES)}
    pairs, precision, said = defaultdict(list), defaultdict(list), []
    for _, unseen in folds:
        with holding_out(whole, folder, NAMES[unseen].tolist()) as archive:
            for name, answer in answers(archive, NAMES[unseen], 300):
                same = [LABELS[each.case.name] == LABELS[name] for each in answer.results]
                precision[LABELS[name]].append(np.mean(same[:5]))
                pairs[LABELS[name]] += [
                    (each.distance, plain[row[name], row[each.case.name]])
                    for each in itertools.compress(answer.results, same)
                ]
                said += [(each.probability, each.value == LABELS[name]) for each in answer.predicted.values()]
    overall, class_mean = np.mean(np.concatenate([*precision.values()])), np.mean([*map(np.mean, precision.values())])
    print(f"P@5 {overall:.3f}, class-mean {class_mean:.3f}")
    likeness = {label: round(float(spearmanr(each)[0]), 2) for label, each in pairs.items()}
    print(f"Spearman with size-normalised radial RMS: {likeness}")
    probability, right = np.mean(said, axis=0)
    print(f"{len(said)} predictions: mean probability {probability:.3f}, right {right:.3f}")


def without_sagittal(whole, folder, folds):
    strangers, rejected = [name for name in LABELS if LABELS[name] == "sagittal"], defaultdict(list)
    for _, unseen in folds:
        others = [name for name in NAMES[unseen].tolist() if name not in strangers]
        with holding_out(whole, folder, strangers + others) as archive:
            for name, answer in answers(archive, strangers + others, 1):
                rejected[name in strangers].append(not answer.close_precedent)
    sagittal, others = np.mean(rejected[True]), np.mean(rejected[False])
    print(f"No close precedent: {sagittal:.1%} of sagittal heads, {others:.1%} of the others")


def main(folder):
    with Archive(f"{folder}/whole", database_url="") as whole:
        whole.ingest(INFANTS / "meshes")
        whole.import_sheet(INFANTS / "labels.csv")
        scores.evaluation(whole.evaluate())
        print("\nLin's three classes")
        scores.evaluation(whole.evaluate(where="diagnosis!=coronal"))
    print()
    folds = list(StratifiedKFold(5, shuffle=True, random_state=2000).split(NAMES, CLASSES))
    through_queries(whole, folder, folds)
    without_sagittal(whole, folder, folds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
