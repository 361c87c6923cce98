"""python -m training DATA: rebuild every shipped model, in about an hour on one core."""

import logging
from pathlib import Path

import click

from precedent.descriptors.vessel import shipped
from training import hierarchy, lesions, network


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--steps", default=network.STEPS, show_default=True, help="Of the network's training.")
def main(data: Path, steps: int) -> None:
    """DATA is the folder that holds `vessel-arcade`."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    hierarchy.train(data)
    network.train(data, shipped.NETWORK, steps)
    lesions.train(data)


main()
