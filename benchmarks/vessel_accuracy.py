"""Masks, lesions and retrieval on real angiograms that no model was fitted to; per cent stenosis on phantoms."""

import sys
import tempfile
import time

import numpy as np

from benchmarks import real_data
from precedent import Archive
from precedent.cli import scores
from precedent.descriptors.vessel.frame import Frame, flatten
from precedent.descriptors.vessel.hierarchy import Hierarchy
from precedent.descriptors.vessel.network import Maps
from precedent.descriptors.vessel.segmentation import Segmented, by_network
from tests.support import vessels
from training.examples import read_pairs
from training.lesions import f1, hits

PHANTOMS = 120


def hierarchy_alone(frame):
    return (Hierarchy.of(flatten(frame.grey, frame.field), frame.field).tree(),) * 2


def network_alone(frame):
    maps = Maps.of(flatten(frame.grey, frame.field))
    return maps.main > 0, by_network(maps)


def both(frame):
    segmented = Segmented.of(frame)
    return segmented.main, segmented.tree


def masks():
    named, whole = (read_pairs(real_data() / name) for name in ("vessel-arcade/segments-val", "vessel-trees"))
    print(f"{'':18}{'Main Dice':>10}{'Tree Dice':>10}{'Detected':>10}{'False':>8}{'ms':>6}")
    for method in (hierarchy_alone, network_alone, both):
        start = time.perf_counter()
        main = np.mean([vessels.dice(method(Frame.of(image))[0], drawn > 0) for image, drawn in named])
        ms = 1000 * (time.perf_counter() - start) / len(named)
        pairs = [(method(Frame.of(image))[1], drawn > 0) for image, drawn in whole]
        tree = np.mean([vessels.dice(*pair) for pair in pairs])
        detected, false = np.mean([vessels.centreline_rates(*pair) for pair in pairs], axis=0)
        print(f"{method.__name__:18}{main:10.3f}{tree:10.3f}{detected:10.1%}{false:8.1%}{ms:6.0f}")
    for least in (3, 4, 6):
        found = np.mean([vessels.centreline_rates(*pair, least_width=least)[0] for pair in pairs])
        print(f"Detected, of vessels drawn at least {least} pixels wide: {found:.1%}")


def lesions():
    found = [
        (vessels.reported(image), marks) for image, marks in read_pairs(real_data() / "vessel-arcade/stenosis-val")
    ]
    counts = [hits(np.reshape([(each.x, each.y) for each in own or []], (-1, 2)), marks) for own, marks in found]
    matched, said, marked = np.sum(counts, axis=0)
    print(f"Lesions: F1 {f1(counts):.3f}; {matched} of {marked} found, with {said - matched} false")
    print(f"Frames with no tree found: {sum(own is None for own, _ in found)} of {len(found)}")
    print(
        "Quartiles of per cent:",
        np.percentile([each.stenosis_pct for own, _ in found for each in own or []], (25, 50, 75)),
    )


def phantoms(first=1000):
    seeds = range(first, first + PHANTOMS)
    false = [len(vessels.reported((made := vessels.shoot(seed)).frame(made.FULL))) for seed in seeds]
    print(f"Healthy phantoms: {sum(false)} false lesions, in {np.count_nonzero(false)} of {len(false)}")
    errors = []
    for seed, percent in zip(seeds, np.linspace(50, 85, PHANTOMS), strict=True):
        made = vessels.shoot(seed, percent)
        if lesion := vessels.lesion_at(vessels.of_frame(made.frame(made.FULL)), made.stenoses[0].at):
            errors.append(lesion.stenosis_pct - percent)
    print(
        f"Stenoses of 50 to 85%: {len(errors)} of {PHANTOMS} found, {np.mean(np.abs(errors) <= 5):.0%} of them within "
        f"5 points; mean error {np.mean(errors):+.1f}, mean size {np.mean(np.abs(errors)):.1f}, "
        f"worst {max(errors, key=abs):+.1f}"
    )


def retrieval():
    with tempfile.TemporaryDirectory() as folder, Archive(folder, database_url="") as archive:
        added = [each.status == "added" for each in archive.ingest(real_data() / "vessel-trees/images")]
        print(f"{sum(added)} of {len(added)} frames added")
        archive.import_sheet(real_data() / "vessel-trees/labels.csv")
        for label in ("artery", "view"):
            scores.evaluation(archive.evaluate(label=label))


if __name__ == "__main__":
    for part in (masks, lesions, phantoms, retrieval):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
