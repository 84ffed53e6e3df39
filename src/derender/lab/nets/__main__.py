"""The command that trains a network."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from derender.lab.nets.recipe import NETWORKS
from derender.lab.nets.trainer import Run, Trainer


def main() -> None:
    parser = argparse.ArgumentParser("python -m derender.lab.nets", description="Train a network, or resume its run.")
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("folder", type=Path, help="for the checkpoint, the exported weights and their manifest")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--decay", type=int, default=Run.decay, help="the last steps, over which the rate falls")
    parser.add_argument("--batch", type=int, default=Run.batch)
    parser.add_argument("--rate", type=float, default=Run.rate)
    parser.add_argument("--seed", type=int, default=Run.seed)
    parser.add_argument("--start", type=Path, help="exported weights to go on from")
    parser.add_argument("--every", type=int, default=250, help="steps between checkpoints")
    parser.add_argument("--validation", type=int, default=8, help="batches to score each export on")
    parser.add_argument("--workers", type=int, default=0, help="processes that paint batches")
    parser.add_argument("--device", help="by default a GPU if there is one")
    words = parser.parse_args()
    run = Run(words.network, words.steps, words.decay, words.batch, words.rate, words.seed)
    trainer = Trainer(run, words.folder, words.start, words.device)
    print(trainer.train(words.every, words.validation, words.workers, partial(print, flush=True)))


if __name__ == "__main__":
    main()
