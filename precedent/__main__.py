from precedent.cli import run

run()
