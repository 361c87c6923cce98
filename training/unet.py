"""The network: a small U-Net that looks at a 512 x 512 frame and draws the maps of `vessel.network.Maps`."""

from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 64, 96, 128)  # At a half, a quarter ... a thirty-second of the frame.


def layer(before: int, after: int, size: int = 3, *, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (size - 1) // 2
    return nn.Sequential(
        nn.Conv2d(before, after, size, stride, padding, dilation, bias=False), nn.BatchNorm2d(after), nn.ReLU(True)
    )


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.change = layer(width, width, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.change(x)


class UNet(nn.Module):
    """Returns logits: `fine` maps at half size in four interleaved parts each, and `coarse` ones at a quarter.

    No layer runs at full size, where most of the time would go.
    """

    def __init__(self, fine: int, coarse: int) -> None:
        super().__init__()
        a, b, c, d, e = WIDTHS
        self.down = nn.ModuleList(
            [
                layer(1, a, 6, stride=2),
                nn.Sequential(layer(a, b, stride=2), Residual(b)),
                nn.Sequential(layer(b, c, stride=2), Residual(c), Residual(c)),
                nn.Sequential(layer(c, d, stride=2), Residual(d), Residual(d)),
                nn.Sequential(layer(d, e, stride=2), Residual(e), Residual(e, 2), Residual(e, 3)),
            ]
        )
        self.narrow = nn.ModuleList(layer(*pair, 1) for pair in ((e, d), (d, c), (c, b), (b, a)))
        self.up = nn.ModuleList(layer(width, width) for width in (d, c, b, a))
        self.fine = nn.Conv2d(a, 4 * fine, 1)
        self.coarse = nn.Conv2d(b, coarse, 1)
        nn.init.constant_(self.fine.bias, -3.0)  # Few pixels are vessel.

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        seen = []
        for down in self.down:
            x = down(x)
            seen.append(x)
        made = []
        for narrow, up, skip in zip(self.narrow, self.up, seen[-2::-1], strict=True):
            x = up(functional.interpolate(narrow(x), scale_factor=2.0) + skip)
            made.append(x)
        return self.fine(made[-1]), self.coarse(made[-2])
