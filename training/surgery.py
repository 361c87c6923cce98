"""Real frames with a known change made to them: a stenosis, some twigs, metal, or no contrast at all."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from precedent.descriptors.vessel.placement import SIDE
from precedent.phantoms.vessel import chest
from precedent.phantoms.vessel.tubes import Shadow
from training.examples import Example, Layer

_PATCH = 48  # Half the side of the square in which a vessel is narrowed.


def with_twigs(example: Example, rng: np.random.Generator, count: int, thinness: float = 1) -> Example:
    """Thin branches off the main ones, as dark for their width as those are. ARCADE draws hardly any."""
    main = example.mask(Layer.MAIN)
    starts = np.argwhere(main[::2, ::2])[:, ::-1] * 2
    if not len(starts):
        return example
    grey, layers = example.grey.astype(np.float32), example.layers.copy()
    radii = cv2.distanceTransform(main.astype(np.uint8), cv2.DIST_L2, 3)
    ground = cv2.dilate(cv2.blur(grey, (7, 7)), np.ones((21, 21), np.uint8))
    iodine = np.median(np.log((ground[main] + 10) / (grey[main] + 10))) / (4 * radii[main].mean())
    shadow = np.zeros_like(grey)
    for start in starts[rng.integers(len(starts), size=count)]:
        steps = rng.integers(50, 200)
        winding = gaussian_filter1d(rng.normal(size=steps), rng.uniform(4, 14))
        heading = rng.uniform(0, 2 * np.pi) + winding * rng.uniform(0.1, 0.7) / winding.std()
        points = start + 0.8 * np.c_[np.cos(heading), np.sin(heading)].cumsum(axis=0)
        tube = Shadow.of(points, np.linspace(rng.uniform(3, 6.5), rng.uniform(2, 3), steps) / thinness, SIDE)
        shadow[tube.where] += tube.depth * max(iodine, 0.006) * rng.uniform(0.9, 1.8) * thinness * ~main[tube.where]
        for layer in (Layer.TREE, Layer.TREE_WEIGHT):
            layers[..., layer][tube.where] |= tube.inside.astype(np.uint8) * 255
    grey *= np.exp(-cv2.GaussianBlur(shadow, (0, 0), rng.uniform(0.7, 1.3)))
    return replace(example, grey=grey.round().astype(np.uint8), layers=layers)


def with_metal(example: Example, rng: np.random.Generator) -> Example:
    shadow = chest.metal(rng, SIDE) * rng.uniform(0.3, 1)
    layers = example.layers.copy()
    layers[..., Layer.TREE_WEIGHT][shadow > 0] = 255
    return replace(example, grey=(example.grey * np.exp(-shadow)).round().astype(np.uint8), layers=layers)


def narrowed(example: Example, rng: np.random.Generator) -> Example:
    """A stenosis made by squeezing a real main branch, which also pales it."""
    radii = cv2.distanceTransform(example.mask(Layer.MAIN).astype(np.uint8), cv2.DIST_L2, 3)
    is_axis = (radii > 3.5) & (radii >= cv2.dilate(radii, np.ones((3, 3), np.uint8)) - 0.3)
    places = np.argwhere(is_axis[_PATCH:-_PATCH, _PATCH:-_PATCH])
    if not len(places):
        return example
    row, column = places[rng.integers(len(places))]
    patch = np.s_[row : row + 2 * _PATCH + 1, column : column + 2 * _PATCH + 1]
    radius, half_length, kept = float(radii[patch][_PATCH, _PATCH]), rng.uniform(9, 30), rng.uniform(0.25, 0.62)
    y, x = np.mgrid[-_PATCH : _PATCH + 1, -_PATCH : _PATCH + 1].astype(np.float32)
    near = (radii[patch] > 0) & (np.hypot(x, y) < 2.5 * radius + 5)
    spreads, axes = np.linalg.eigh(np.cov(x[near], y[near]))
    if spreads[1] < 5 * spreads[0]:  # A junction or a tight bend.
        return example
    (nx, tx), (ny, ty) = axes.tolist()
    across = x * nx + y * ny - rng.uniform(-0.6, 0.6) * radius
    along = np.abs(x * tx + y * ty) / half_length
    share = 1 - (1 - kept) * (1 + np.cos(np.pi * np.interp(along, (0.25, 1), (0, 1)))) / 2
    wall, reach = 1.3 * radius * share, 1.3 * radius + 12
    source = np.where(
        np.abs(across) < wall,
        np.abs(across) / share,
        np.maximum(np.abs(across), reach - (reach - np.abs(across)) * 12 / (reach - wall)),
    )
    shift = np.sign(across) * source - across
    maps = [(start + _PATCH + shift * way).astype(np.float32) for start, way in ((x, nx), (y, ny))]
    grey, layers = example.grey.copy(), example.layers.copy()
    # Only the smooth part is squeezed, since stretched grain would give the place away.
    smooth = cv2.GaussianBlur(grey[patch].astype(np.float32), (0, 0), 1.2)
    squeezed = cv2.remap(smooth, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    layers[patch] = cv2.remap(layers[patch], *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    ground = np.median(smooth[(radii[patch] == 0) & (along < 1) & (np.abs(across) < reach)])
    lumen = (layers[patch][..., Layer.MAIN] > 127) & (np.abs(across) < 2 * radius)
    squeezed += (ground - squeezed) * (1 - share) * rng.uniform(0.3, 1) * cv2.GaussianBlur(lumen * 1.0, (0, 0), 1)
    grey[patch] = (grey[patch] - smooth + cv2.GaussianBlur(squeezed, (0, 0), 0.6)).clip(0, 255)
    layers[patch][..., Layer.LESION] |= (lumen & (along < 1)).astype(np.uint8) * 255
    return replace(example, grey=grey, layers=layers)


def emptied(example: Example, rng: np.random.Generator) -> Example:
    """The frame before the injection: the tree is painted out, and the catheter stays."""
    gone = cv2.dilate(example.layers[..., Layer.TREE], np.ones((11, 11), np.uint8)) > 0
    grey, kept = example.grey.astype(np.float32), (~gone).astype(np.float32)
    ground = cv2.GaussianBlur(grey * kept, (0, 0), 10) / (cv2.GaussianBlur(kept, (0, 0), 10) + 1e-6)
    grain = np.roll(grey - cv2.GaussianBlur(grey, (0, 0), 1.5), rng.integers(40, 200, 2), (0, 1))
    layers = example.layers * np.array([0, 0, 0.3, 0])
    return replace(
        example,
        grey=np.where(gone, ground + grain, grey).clip(0, 255).astype(np.uint8),
        layers=layers.astype(np.uint8),
        segments=np.full(gone.shape, -1),
        ostium=None,
    )
