"""How well the fitted and the published lines agree with DXA: in figures, and as Bland-Altman plots."""

from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from precedent.descriptors.spine import reference
from precedent.descriptors.spine.dxa import PUBLISHED_INTERCEPT, PUBLISHED_SLOPE, Line, complete, left_out, rms
from precedent.records.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LIMIT_SDS = 1.96
_COLOURS = {"fitted": "#0b62a4", "published": "#c2570c"}


def figures(abmd: Floats, dxa: Floats, line: Line) -> dict[str, dict[str, float | None]]:
    """How each line's predictions meet DXA. Bias is predicted less measured, and AUC is for a T-score under -1."""
    x, y = complete(abmd, dxa)
    return {
        name: {"slope": slope, "intercept": intercept, **_errors(predicted, y), "auc": _auc(predicted, y)}
        for name, (slope, intercept, predicted) in _lines(x, y, line).items()
    }


def plot(abmd: Floats, dxa: Floats, line: Line, *, generated: bool) -> bytes:
    """A PNG of the pairs with both lines, and a Bland-Altman plot of each."""
    from matplotlib.figure import Figure

    x, y = complete(abmd, dxa)
    figure = Figure(figsize=(13, 4.6), layout="constrained")
    scatter, *panels = figure.subplots(1, 3)
    panels[1].sharey(panels[0])
    panels[1].sharex(panels[0])
    scatter.scatter(x, y, s=22, color="0.25", zorder=3)
    ends = np.array([line.low, line.high])
    for panel, (name, (slope, intercept, predicted)) in zip(panels, _lines(x, y, line).items(), strict=True):
        label = f"{name}: DXA = {slope:.3f} aBMD {'-' if intercept < 0 else '+'} {abs(intercept):.3f}"
        scatter.plot(ends, slope * ends + intercept, color=_COLOURS[name], label=label)
        _bland_altman(panel, name, predicted, y)
    scatter.set(title="DXA against CT", xlabel="Areal BMD from CT, aBMD (g/cm²)", ylabel="DXA BMD (g/cm²)")
    scatter.margins(y=0.2)
    scatter.legend(loc="lower right", frameon=False, fontsize=8)
    source = "generated pairs: invented, and no evidence of accuracy" if generated else "patients"
    figure.suptitle(f"CT-to-DXA calibration on {len(x)} {source}", fontweight="bold")
    png = BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return png.getvalue()


def _bland_altman(axes: "Axes", name: str, predicted: Floats, measured: Floats) -> None:
    errors = _errors(predicted, measured)
    axes.axhline(0, color="0.8", linewidth=0.8)
    axes.scatter((predicted + measured) / 2, predicted - measured, s=22, color=_COLOURS[name], zorder=3)
    marks = {"bias": "bias", "lower_limit": f"-{_LIMIT_SDS} SD", "upper_limit": f"+{_LIMIT_SDS} SD"}
    for key in marks:
        axes.axhline(errors[key], color=_COLOURS[name], linestyle="-" if key == "bias" else "--", linewidth=1)
    labels = [f"{words}\n{errors[key]:+.3f}" for key, words in marks.items()]
    axes.secondary_yaxis("right").set_ticks([errors[key] for key in marks], labels, fontsize=8)
    title = "Fitted line, on left-out patients" if name == "fitted" else "Published line (Tay et al. 2012)"
    axes.set(
        title=f"{title}\nr {errors['r']:.2f}, RMSE {errors['rmse']:.3f} g/cm²",
        xlabel="Mean of estimate and DXA (g/cm²)",
        ylabel="Estimate less DXA (g/cm²)",
    )


def _lines(x: Floats, y: Floats, line: Line) -> dict[str, tuple[float, float, Floats]]:
    """Each line's slope, intercept, and predictions for patients that it was not fitted on."""
    return {
        "fitted": (line.slope, line.intercept, left_out(x, y)),
        "published": (PUBLISHED_SLOPE, PUBLISHED_INTERCEPT, PUBLISHED_SLOPE * x + PUBLISHED_INTERCEPT),
    }


def _errors(predicted: Floats, measured: Floats) -> dict[str, float]:
    errors = predicted - measured
    bias, spread = float(errors.mean()), _LIMIT_SDS * float(errors.std(ddof=1))
    r = float(np.corrcoef(predicted, measured)[0, 1])
    return {"r": r, "rmse": rms(errors), "bias": bias, "lower_limit": bias - spread, "upper_limit": bias + spread}


def _auc(predicted: Floats, measured: Floats) -> float | None:
    from sklearn.metrics import roc_auc_score

    low = [reference.t_score(bmd) < reference.NORMAL_FROM_T for bmd in measured]
    return float(roc_auc_score(low, -predicted)) if len(set(low)) == 2 else None
