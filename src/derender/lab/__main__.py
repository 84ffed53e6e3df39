"""Write generated cases for `derender bench`: `python -m derender.lab KIND FOLDER [SEEDS [FIRST_SEED]]`."""

from __future__ import annotations

import argparse
from pathlib import Path

from derender.lab.generate.samples import generated_kinds, samples_of, write_cases


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Write generated pictures of one kind, and their cases.jsonl.")
    parser.add_argument("kind", choices=generated_kinds())
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    parser.add_argument("seeds", type=int, nargs="?", default=20, help="pictures of each style")
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first seed")
    options = parser.parse_args(words)
    if options.folder.exists():
        parser.error(f"{options.folder} exists already")
    seeds = range(options.first, options.first + options.seeds)
    write_cases(options.folder, options.kind, samples_of(options.kind, seeds))


if __name__ == "__main__":
    main()
