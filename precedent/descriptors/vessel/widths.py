"""The diameter at each point of a centreline, to a fraction of a pixel.

A cross-segment gives it to about one. Then the shadow of a round tube, blurred as the picture is, is fitted across
the vessel. Blur hides the width of a lumen under about four pixels, but not its darkness, so the fit is made again
with the contrast held near that of the neighbouring stretch, as in densitometry.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.spatial import KDTree

from precedent.descriptors.vessel.hierarchy.cross_segments import CrossSegments
from precedent.descriptors.vessel.steering import dot, sample, turned
from precedent.descriptors.vessel.tree import STEP, Lines
from precedent.records.arrays import Floats, Mask

_ACROSS = np.linspace(-1, 1, 21, dtype=np.float32)
_RADII = (0.3, 20.0)
_TABLE_STEP, _TABLE_REACH = 0.1, 32
_BLURS = np.array([0.6, 1.0, 1.4, 1.8])
_NEIGHBOURHOOD = 61  # Points, over which the contrast is taken to be steady.
_CONTRAST_SPREAD, _CENTRE_SPREAD = 0.1, 1.5
_SMOOTHING = 1.3  # Points.
_VEIL = 0.4  # Added to the grey before its logarithm: stretching took away the true black.


def measure(grey: Floats, lines: Lines, radii: Floats, segments: CrossSegments) -> tuple[Floats, Mask]:
    """Diameters, and where they are clear of other vessels. `radii` are the mask's."""
    normals, is_clear = turned(lines.tangents), _clear(lines, radii)
    first = _first_guess(lines.points, normals, radii, segments).clip(1, _RADII[1])
    reach = np.maximum(1.15 * np.maximum(first, radii) + 3.5, 6).clip(max=_TABLE_REACH - 6)
    pattern = [(t, n) for t in (-1, 0, 1) for n in _ACROSS]
    darkness = sample(
        -np.log(grey + np.float32(_VEIL)), lines.points, lines.tangents, normals * reach[:, None], pattern
    )
    sections = _Sections(darkness.reshape(3, len(_ACROSS), -1).mean(axis=0).T, reach.astype(np.float32), first)

    blur = _blur(sections, is_clear)
    free, misfit = sections.fit(blur)
    is_telling = is_clear & (free[:, 0] > 0) & (free[:, 1] > 1.5 * blur)
    contrast = np.concatenate([_usual(free[each, 0], is_telling[each]) for each in lines.vessels])
    fitted = 2 * sections.fit(blur, contrast.clip(1e-4), misfit)[0][:, 1]
    return np.concatenate([_tidy(fitted[each], is_clear[each]) for each in lines.vessels]), is_clear


@dataclass(frozen=True, eq=False)
class _Sections:
    darkness: Floats
    """(points, across)."""
    reach: Floats
    radii: Floats

    def fit(self, blur: float, contrast: Floats | None = None, noise: Floats | None = None) -> tuple[Floats, Floats]:
        """Each one's contrast, radius, centre, ground and slope, by Gauss-Newton; and its misfit."""
        rise = self.darkness[:, 9:12].mean(axis=1) - self.darkness[:, [0, 1, -2, -1]].mean(axis=1)
        found = np.zeros((len(rise), 5))
        found[:, 0], found[:, 1] = rise.clip(0.005) / (2 * self.radii) if contrast is None else contrast, self.radii
        noise = 0.12 * rise.clip(0.02) if noise is None else 1.5 * noise + 1e-4
        expected, firmness = found.copy(), np.full(found.shape, 1e-9)
        firmness[:, 0] += 0 if contrast is None else (noise / (_CONTRAST_SPREAD * contrast)) ** 2
        firmness[:, 1], firmness[:, 2] = (noise / (0.5 * self.radii + 0.5)) ** 2, (noise / _CENTRE_SPREAD) ** 2
        ones, places = np.ones_like(self.darkness), self.reach[:, None] * _ACROSS
        for _ in range(4):
            depth, radius, centre, ground, slope = found.T[..., None].astype(np.float32)
            columns, rows = (places - centre + _TABLE_REACH) / _TABLE_STEP, ones * radius / _TABLE_STEP
            shadow, by_radius, by_place = np.moveaxis(cv2.remap(_table(blur), columns, rows, cv2.INTER_LINEAR), -1, 0)
            misfit = self.darkness - depth * shadow - ground - slope * _ACROSS
            slopes = np.stack([shadow, depth * by_radius, -depth * by_place, ones, ones * _ACROSS], axis=1)
            matrix = slopes @ slopes.transpose(0, 2, 1) + firmness[..., None] * np.eye(5)
            pull = slopes @ misfit[..., None] + (firmness * (expected - found))[..., None]
            step = np.linalg.solve(matrix, pull)[..., 0]
            found += step / np.maximum(np.abs(step[:, 1:3]).max(axis=1, keepdims=True) / 1.5, 1)
            found[:, 1], found[:, 2] = found[:, 1].clip(_RADII[0], self.reach - 1), found[:, 2].clip(-4, 4)
        return found, misfit.std(axis=1)


@lru_cache(maxsize=32)
def _table(blur: float) -> Floats:
    """By radius and place: the path through a tube, blurred; and its rate of change with each."""
    radii, places = np.arange(0, _TABLE_REACH, _TABLE_STEP), np.arange(-_TABLE_REACH, _TABLE_REACH, _TABLE_STEP)
    chords = 2 * np.sqrt((radii[:, None] ** 2 - places**2).clip(0)).astype(np.float32)
    shadows = cv2.GaussianBlur(chords, (0, 1), blur / _TABLE_STEP)
    return np.dstack([shadows, *np.gradient(shadows, _TABLE_STEP)]).astype(np.float32)


def _blur(sections: _Sections, is_clear: Mask) -> float:
    """That which fits the middling vessels best."""
    chosen = np.flatnonzero(is_clear & (sections.radii > 2) & (sections.radii < 8))
    if len(chosen) < 20:
        return float(_BLURS[1])
    chosen = chosen[:: 1 + len(chosen) // 150]
    some = _Sections(sections.darkness[chosen], sections.reach[chosen], sections.radii[chosen])
    misfits = np.log([some.fit(blur)[1] + 1e-6 for blur in _BLURS.tolist()]).mean(axis=1)
    tried = np.arange(_BLURS[0], _BLURS[-1] + 0.01, 0.1)
    return round(float(tried[np.polyval(np.polyfit(_BLURS, misfits, 3), tried).argmin()]), 1)


def _first_guess(points: Floats, normals: Floats, radii: Floats, segments: CrossSegments) -> Floats:
    """Half the cross-segment that lies on each point, where there is one; else the mask's radius."""
    if not len(segments.widths):
        return radii
    away, nearest = KDTree(segments.centres).query(points)
    own = segments.only(np.asarray(nearest))
    fits = (away < 2) & (np.abs(dot(own.normals, normals)) > 0.9) & (own.chances > 0.5)
    return np.where(fits, own.widths / 2, radii)


def _clear(lines: Lines, radii: Floats) -> Mask:
    """A twig hardly disturbs a trunk, so only neighbours of some size count."""
    pairs = 2 * KDTree(lines.points[::2]).query_pairs(2 * radii.max() + 1, output_type="ndarray")
    gap = np.hypot(*(lines.points[pairs[:, 0]] - lines.points[pairs[:, 1]]).T)
    is_other = (np.diff(lines.vessel_of[pairs])[:, 0] != 0) | (np.diff(pairs)[:, 0] * STEP > 2 * gap + 6)
    touching = pairs[is_other & (gap < radii[pairs].sum(axis=1) + 1)]
    # Within its parent's wall, a branch's radius in the mask is the parent's.
    is_inside = np.zeros(len(radii), bool)
    for vessel, junction in zip(lines.vessels, lines.junctions.tolist(), strict=True):
        is_inside[vessel][: int(radii[junction] / STEP + 2) if junction >= 0 else 0] = True
    disturbs = (radii[touching[:, ::-1]] > 0.4 * radii[touching]) & ~is_inside[touching[:, ::-1]]
    is_clear = ~is_inside
    is_clear[np.minimum(touching[disturbs][:, None] + (0, 1), len(radii) - 1)] = False
    return is_clear


def _bridged(values: Floats, is_known: Mask) -> Floats:
    known = np.flatnonzero(is_known)
    return np.interp(np.arange(len(values)), known, values[known]) if len(known) > 2 else values


def _usual(contrast: Floats, is_telling: Mask) -> Floats:
    if is_telling.sum() < 5:
        return np.full(len(contrast), np.median(contrast))
    usual = contrast.copy()
    usual[is_telling] = median_filter(contrast[is_telling], _NEIGHBOURHOOD, mode="mirror")
    return _bridged(usual, is_telling)


def _tidy(diameters: Floats, is_clear: Mask) -> Floats:
    """Where vessels overlap, the fit spans both. So it is believed only if it is the narrower."""
    steady = median_filter(diameters, 3, mode="nearest")
    return gaussian_filter1d(np.minimum(steady, _bridged(steady, is_clear)), _SMOOTHING, mode="nearest").astype(
        np.float32
    )
