"""Train the network, and write it as ONNX."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from precedent.descriptors.vessel.frame import Frame, flatten
from precedent.descriptors.vessel.placement import SIDE
from precedent.descriptors.vessel.segments import Segment
from training import clutter, surgery, undrawn
from training.examples import Example, Layer, arcade, generated
from training.unet import UNet
from training.variations import COARSE, vary

Pools = dict[str, list[Example]]

STEPS = 11_000
_BATCH = {"segments": 5, "stenosis": 2, "generated": 1}
_GENERATED = 700
_CROP = 384
_FINDING_TUBES, _ON_CROPS = 0.15, 0.85  # Shares of the steps. Whole frames come last, as they cost more.
_FINISHING = 0.085
_REPORT_EVERY = 500
_RATE, _DECAY = 4e-3, 0.06
log = logging.getLogger(__name__)


def train(data: Path, file: Path, steps: int = STEPS) -> None:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    net = UNet(fine=2, coarse=len(Segment) + 3).to(memory_format=torch.channels_last)
    pools, tuning, optimiser = _pools(data, rng), arcade(data, "segments")[1], Optimiser(net)
    for step in range(steps):
        if step == int(_FINDING_TUBES * steps):
            _label_branches(net, pools)
        _learn(net, _drawn(pools, rng), rng, _CROP if step < _ON_CROPS * steps else SIDE)
        optimiser.step(_RATE * min((step + 1) / 60, 1, 1.5 * (1 - step / steps)))
        if (step + 1) % _REPORT_EVERY == 0:
            log.info("step %d: Dice of the main branches on the tuning frames %.3f", step + 1, _dice(net, tuning))
    finish(net, data, int(_FINISHING * steps))
    log.info("finished: Dice %.3f", _dice(net, tuning))
    _export(net, file)


def finish(net: UNet, data: Path, steps: int) -> None:
    """With the branches labelled afresh, and with the hardest cases: hair-fine twigs, wires, and other pictures."""
    rng = np.random.default_rng(1)
    pools, others, optimiser = _pools(data, rng), clutter.pictures(rng), Optimiser(net)
    _label_branches(net, pools)
    for step in range(steps):
        chosen = [surgery.with_twigs(each, rng, 4, 1.6) if rng.random() < 0.4 else each for each in _drawn(pools, rng)]
        chosen = [surgery.with_metal(each, rng) if rng.random() < 0.25 else each for each in chosen]
        _learn(net, [*chosen, others[rng.integers(len(others))]], rng, SIDE)
        optimiser.step(_RATE / 5 * min((step + 1) / 30, 1 - step / steps))


def _pools(data: Path, rng: np.random.Generator) -> Pools:
    pools = {task: arcade(data, task)[0] for task in ("segments", "stenosis")}
    for example in pools["segments"] + pools["stenosis"]:
        undrawn.excuse_tubes(example)
    return pools | {"generated": [generated(rng) for _ in range(_GENERATED)]}


def _label_branches(net: UNet, pools: Pools) -> None:
    for example in pools["segments"] + pools["stenosis"]:
        maps = _look(net, example)
        peak = np.unravel_index(maps["ostium"].argmax(), maps["ostium"].shape)
        undrawn.adopt_branches(example, maps["tree"] > 0, maps["main"] > 0, COARSE * np.array(peak[::-1]))


def _drawn(pools: Pools, rng: np.random.Generator) -> list[Example]:
    return [
        pools[name][index] for name, count in _BATCH.items() for index in rng.integers(len(pools[name]), size=count)
    ]


def _learn(net: UNet, examples: Sequence[Example], rng: np.random.Generator, side: int) -> None:
    varied = [vary(example, rng, side) for example in examples]
    batch = {name: torch.from_numpy(np.array([each[name] for each in varied], np.float32)) for name in varied[0]}
    _loss(_maps(net.train(), batch["input"]), batch).backward()


class Optimiser:
    """Muon for the inner convolutions, which it fits in far fewer steps than AdamW does; AdamW for the rest."""

    def __init__(self, net: UNet) -> None:
        outer = {net.down[0][0].weight, net.fine.weight, net.coarse.weight}
        self._net = net
        self._kernels = [each for each in net.parameters() if each.ndim == 4 and each not in outer]
        # Muon takes matrices, so it is given views of the kernels' own memory.
        self._matrices = [each.detach().permute(0, 2, 3, 1).view(len(each), -1) for each in self._kernels]
        self._both = (
            torch.optim.Muon(self._matrices, weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW([each for each in net.parameters() if each.ndim < 4 or each in outer], weight_decay=0),
        )

    def step(self, rate: float) -> None:
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            matrix.grad = kernel.grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        for each in self._both:
            each.param_groups[0]["lr"] = rate
            each.step()
        self._net.zero_grad()


def _maps(net: UNet, flat: Tensor) -> dict[str, Tensor]:
    with torch.autocast("cpu", torch.bfloat16):
        fine, coarse = net(flat.contiguous(memory_format=torch.channels_last))
    main, tree = functional.pixel_shuffle(fine.float().contiguous(), 2).unbind(1)
    lesion, text, ostium = coarse[:, -3:].float().unbind(1)
    segments = coarse[:, :-3].float()
    return {"main": main, "tree": tree, "segments": segments, "lesion": lesion, "text": text, "ostium": ostium}


def _loss(maps: dict[str, Tensor], truth: dict[str, Tensor]) -> Tensor:
    def entropy(name: str) -> Tensor:
        return functional.binary_cross_entropy_with_logits(maps[name], truth[name], truth.get(f"{name}_weight"))

    def overlap(name: str, over: tuple[int, ...], slack: float) -> Tensor:
        found = maps[name].sigmoid() * truth[f"{name}_weight"]
        shared, total = (found * truth[name]).sum(over), (found + truth[name] * truth[f"{name}_weight"]).sum(over)
        return (1 - (2 * shared + slack) / (total + slack)).mean()

    named = functional.cross_entropy(maps["segments"], truth["segments"].long(), ignore_index=-1)
    return (
        (4 * entropy("main") + overlap("main", (1, 2), 200))
        + (4 * entropy("tree") + 0.7 * overlap("tree", (1, 2), 200))
        + (10 * entropy("lesion") + 0.3 * overlap("lesion", (0, 1, 2), 20))
        + (0.15 * named + 10 * entropy("ostium") + 3 * entropy("text"))
    )


@torch.no_grad()
def _look(net: UNet, example: Example) -> dict[str, np.ndarray]:
    frame = Frame.of(example.grey)
    maps = _maps(net.eval(), torch.from_numpy(flatten(frame.grey, frame.field))[None, None])
    return {name: each[0].numpy() for name, each in maps.items()}


def _dice(net: UNet, examples: Sequence[Example]) -> float:
    pairs = [(_look(net, each)["main"] > 0, each.mask(Layer.MAIN)) for each in examples]
    return float(np.mean([2 * (found & drawn).sum() / (found.sum() + drawn.sum()) for found, drawn in pairs]))


def _export(net: UNet, file: Path) -> None:
    """With its weights in half precision, which halves the file."""
    example = (torch.zeros(1, 1, SIDE, SIDE),)
    torch.onnx.export(net.eval(), example, file, dynamo=False, output_names=["fine", "coarse"])
    model = onnx.load(file)
    for weights in model.graph.initializer:
        name = weights.name
        weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights).astype(np.float16), f"{name}.half"))
        model.graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=TensorProto.FLOAT))
    onnx.save(model, file)
