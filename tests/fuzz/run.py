"""Coverage-guided fuzzing with atheris: `make fuzz` runs this with the seconds for each target, and their names.

Each target keeps its corpus, its log and any input that broke it in build/fuzz/<target>.
"""

import ctypes
import os
import re
import sys
from fnmatch import fnmatch
from pathlib import Path
from random import Random

import atheris
from fuzz.mutations import mutated

FOLDER = Path(__file__).resolve().parents[2] / "build/fuzz"
LONGEST = 40_000  # characters
HANG_S, MOST_MB = 10, 2048


def fuzz(name, target, seconds):
    """It never returns: libFuzzer ends the process."""
    encoding = target.encoding

    def mutate(data, longest, seed):
        rng = Random(seed)
        if len(data) > 500 + 2 * max(map(len, target.seeds)):  # Long inputs are slow, and would crowd out the rest.
            data = rng.choice(target.seeds).encode(encoding)
        if rng.random() < (0.3 if encoding == "utf-8" else 0.7):
            return atheris.Mutate(data, longest)
        text = mutated(rng, data.decode(encoding, "ignore"), target.seeds, longest)
        return text.encode(encoding, "replace")[:longest]

    (corpus := FOLDER / name / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed.encode(encoding))
    os.dup2(os.open(FOLDER / name / "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    os.dup2(2, 1)
    limits = [f"-max_total_time={seconds}", f"-max_len={LONGEST}", f"-timeout={HANG_S}", f"-rss_limit_mb={MOST_MB}"]
    flags = [*limits, "-len_control=0", "-print_final_stats=1", f"-artifact_prefix={FOLDER / name}/"]
    atheris.Setup(
        [name, *flags, str(corpus)], lambda data: target.accepts(data.decode(encoding, "ignore")), custom_mutator=mutate
    )
    # At exit, native libraries would wait for ever for threads that the fork has left behind.
    libc = ctypes.CDLL(None)
    libc.on_exit(libc._exit, None)
    atheris.Fuzz()


def main(seconds, *patterns):
    with atheris.instrument_imports(include=["derender"]):
        from derender.apps.cli.threads import limit_threads

        limit_threads()
        from fuzz.targets import TARGETS

        names = [name for name in TARGETS if any(fnmatch(name, pattern) for pattern in patterns or ["*"])]
        for target in map(TARGETS.get, names):
            for seed in target.seeds:  # Much is imported on first use, and must be instrumented too.
                target.run(seed)
    if not names:
        return f"No such target. They are: {', '.join(TARGETS)}."
    broken = []
    for name in names:
        if not (child := os.fork()):
            fuzz(name, TARGETS[name], int(seconds))
        broken += [name] * bool(os.waitpid(child, 0)[1])
        runs = re.findall(r"number_of_executed_units: (\d+)", (FOLDER / name / "log").read_text("utf-8", "replace"))
        print(
            f"{name}: {''.join(runs[-1:]) or 0} runs", f"BROKEN, see {FOLDER / name}/log" * (name in broken), flush=True
        )
    return f"Broken: {', '.join(broken)}." if broken else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
