"""One case's voxels, ready to be drawn from any side."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from precedent.descriptors import drawing
from precedent.descriptors.volume import casting, histogram, regions, tissues, voxels
from precedent.descriptors.volume.boundaries import Boundaries
from precedent.records.arrays import Mask
from precedent.records.findings import Anatomy
from precedent.records.view import MOST_TISSUES, Polygon, Tissue, View, Zone

_SCENES_KEPT = 4  # Of about 40 MB each.
_SIDES = (("R", "L"), ("A", "P"), ("I", "S"))
_LETTERS = (200, 205, 212)
_kept: dict[bytes, "Scene"] = {}
_keeping = threading.Lock()


class Scene:
    def __init__(self, anatomy: Anatomy) -> None:
        self._boundaries, self._voxel_mm = Boundaries.of(*voxels.hounsfield(anatomy)), float(anatomy["voxel_mm"])
        self._bins, self._zones = (
            histogram.bins(self._boundaries),
            regions.zones(self._boundaries, *voxels.enhanced(anatomy)),
        )
        self._field = lru_cache(2 * MOST_TISSUES)(self._make_field)
        self.tissues = self._find_tissues()

    @classmethod
    def of(cls, anatomy: Anatomy) -> "Scene":
        """The last few are kept, since each is drawn many times as it is turned."""
        key = anatomy["voxels"].tobytes()
        with _keeping:
            _kept[key] = scene = _kept.pop(key, None) or cls(anatomy)
            for old in list(_kept)[:-_SCENES_KEPT]:
                del _kept[old]
        return scene

    @cached_property
    def chart(self) -> bytes:
        return histogram.picture(histogram.counted(self._bins[self._boundaries.is_edge]))

    def draw(self, view: View) -> bytes:
        axes, shape = casting.axes(view.turn, view.tilt), np.array(self._bins.shape)
        scale = view.size / max(
            1.05 * shape.max(),
            0.92 * float(np.abs(casting.axes(45, view.tilt)[1]) @ shape),
            0.72 * float(np.linalg.norm(shape)),
        )
        chosen = self.tissues if view.tissues is None else view.tissues
        layers = [self._layer(each, chosen) for each in chosen if each.shown and each.opacity]
        image = Image.fromarray(casting.cast(layers, self._boundaries.gradient, axes, scale, view.size))
        drawing.caption(image, "", scale / self._voxel_mm, _LETTERS)
        across = int(np.abs(axes[0]).argmax())
        left, right = _SIDES[across][:: 1 if axes[0, across] > 0 else -1]
        drawing.name_sides(image, left, right, view.size / 2, _LETTERS)
        return drawing.png(image, effort=1)

    def _find_tissues(self) -> list[Tissue]:
        """The dense ones first, which are clustered zone by zone."""
        found: list[tuple[histogram.Cluster, Zone]] = [
            (each, name)
            for name, zone in self._zones.items()
            for each in self._clusters(zone)
            if each.high_hu >= tissues.DENSE_HU
        ]
        found += [(each, "all") for each in self._clusters(True) if each.high_hu < tissues.DENSE_HU]
        return [tissues.styled(*each, is_densest=not at) for at, each in enumerate(found[:MOST_TISSUES])]

    def _clusters(self, zone: Mask | bool) -> list[histogram.Cluster]:
        edges = self._boundaries.is_edge & zone
        return histogram.clusters(self._bins[edges], self._boundaries.low[edges], self._boundaries.high[edges])

    def _layer(self, tissue: Tissue, chosen: Sequence[Tissue]) -> casting.Layer:
        rivals = tuple(each.polygon for each in chosen if each.zone in (tissue.zone, "all"))
        return casting.Layer(
            self._field(tissue.polygon, rivals, tissue.zone), ImageColor.getrgb(tissue.colour), tissue.opacity
        )

    def _make_field(self, polygon: Polygon, rivals: Sequence[Polygon], zone: Zone) -> NDArray[np.uint8]:
        region = regions.grown(self._boundaries, self._bins, polygon, rivals, self._zones.get(zone, True))
        return regions.field(self._boundaries, region)
