"""The share of mutations that lose `checked`, by kind: `python -m derender.lab.bench.mutations [SEEDS]`."""

from __future__ import annotations

import argparse

from derender.lab.bench.mutations.suite import MUTATIONS, trials
from derender.lab.generate.samples import samples_of


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Mutate checked readings, and count the mutations that are caught.")
    parser.add_argument("seeds", type=int, nargs="?", default=3, help="pictures of each style")
    parser.add_argument("--kind", choices=sorted(MUTATIONS), action="append", help="by default, all")
    options = parser.parse_args(words)
    for kind in options.kind or sorted(MUTATIONS):
        found = [
            (one.id, trial)
            for one in samples_of(kind, range(options.seeds))
            for trial in trials(kind, one.picture, one.id)
        ]
        missed = [f"{trial.mutation} of {id}" for id, trial in found if not trial.caught]
        print(f"{kind}: {len(found) - len(missed)} of {len(found)} caught", *missed, sep="\n  ")


if __name__ == "__main__":
    main()
