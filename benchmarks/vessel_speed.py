"""How long angiograms take on one thread, against scikit-image's Frangi filter at three scales."""

import os
import tempfile

import cv2
import numpy as np
from skimage.filters import frangi
from threadpoolctl import threadpool_limits

from benchmarks import real_data
from benchmarks.timing import best_of, command
from benchmarks.vessel_accuracy import both, hierarchy_alone, network_alone
from precedent import Archive
from precedent.descriptors.vessel.frame import Frame

FRAMES = sorted((real_data() / "vessel-trees/images").iterdir())[::10]
RUN = real_data() / "vessel-cine/rca-96-frames.dcm"


def main(out):
    images = [cv2.imread(file, cv2.IMREAD_GRAYSCALE) for file in FRAMES]

    def typical(task, inputs):
        return np.median([best_of(3, lambda each=each: task(each)) for each in inputs])

    unit = typical(lambda image: frangi(image, sigmas=(1, 3, 5)), images)
    print(f"One unit, Frangi on 512 x 512: {1000 * unit:.0f} ms")
    tasks = {
        "Mask: the hierarchy alone": (lambda image: hierarchy_alone(Frame.of(image)), images),
        "Mask: the network alone": (lambda image: network_alone(Frame.of(image)), images),
        "Mask: both": (lambda image: both(Frame.of(image)), images),
        "Python: read, analyse and render a frame": (lambda file: Archive.describe(file, out=out), FRAMES),
        "Python: the same for the 96-frame run": (lambda file: Archive.describe(file, out=out), [RUN]),
        "Command: a frame": (lambda file: command("describe", file, "--out", out), FRAMES[:3]),
        "Command: the run": (lambda file: command("describe", file, "--out", out), [RUN]),
    }
    for title, (task, inputs) in tasks.items():
        seconds = typical(task, inputs)
        print(f"{title:44}{1000 * seconds:6.0f} ms{seconds / unit:7.2f} units")


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # The commands inherit it.
    cv2.setNumThreads(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        main(folder)
