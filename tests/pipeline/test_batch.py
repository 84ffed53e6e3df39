import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from derender.pipeline.batch import run
from derender.pipeline.journal import Journal
from derender.pipeline.pools import Here, Processes
from derender.pipeline.reader import Options

COMMAND = str(Path(sys.executable).with_name("derender"))


def square(path, side=30):
    image = Image.new("RGB", (80, 60), "white")
    image.paste("red", (20, 10, 20 + side, 10 + side))
    image.save(path)
    return path


class Trap:
    """A source that makes a call in the worker that receives it."""

    def __init__(self, name, call, *arguments):
        self.name, self.call = name, (call, arguments)

    def __reduce__(self):
        return self.call


def test_a_crash_and_a_hang_each_fail_only_their_own_file(tmp_path):
    good = square(tmp_path / "good.png")
    sources = [good, Trap("fatal", os._exit, 1), Trap("slow", time.sleep, 99), good, Path("gone")]
    with closing(Processes(2, 8)) as pool:
        readings = [reading for _, reading in run([(source, Options()) for source in sources], pool)]
    codes = [reading.problems[0].code if reading.problems else reading.status for reading in readings]
    assert codes == ["checked", "crashed", "time_limit", "checked", "missing"]
    assert [reading.source for reading in readings[1:3]] == ["fatal", "slow"]


def test_tasks_are_drawn_only_a_bounded_way_ahead():
    drawn = []
    tasks = ((drawn.append(k) or b"junk", Options()) for k in range(10_000))
    next(run(tasks, Here()))
    assert len(drawn) < 50


def test_a_journal_gives_back_what_is_unchanged_and_forgets_a_torn_line(tmp_path, monkeypatch):
    paths, place = [square(tmp_path / f"{k}.png", 20 + k) for k in range(3)], tmp_path / "journal"
    tasks, journal = [(path, Options()) for path in paths], Journal(place, "settings", resume=False)
    first = list(run(tasks, Here(), journal))
    journal.close(finished=False)
    place.write_bytes(place.read_bytes()[:-9])
    os.utime(paths[0], (1, 1))
    read, submit = [], Here.submit
    monkeypatch.setattr(Here, "submit", lambda self, job: read.append(job.args[0]) or submit(self, job))
    with pytest.raises(ValueError, match="other hints"):
        Journal(place, "other settings", resume=True)
    journal = Journal(place, "settings", resume=True)
    assert (list(run(tasks, Here(), journal)), read) == (first, [paths[0], paths[2]])
    journal.close(finished=True)
    assert not place.exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_run_that_is_stopped_is_resumed_with_nothing_lost_or_doubled(tmp_path, stop):
    (tmp_path / "in").mkdir()
    names = [square(tmp_path / "in" / f"{k:03}.png", 12 + k % 30).name for k in range(150)]
    command = [COMMAND, "read", "in", "--as", "shapes", "-o", "out/all.jsonl", "-j", "2"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits it as ignored
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL, preexec_fn=heed) as process:
        while sum(path.stat().st_size for path in tmp_path.glob("out/.derender-journal*")) < 3000:
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(stop)
    assert not (tmp_path / "out/all.jsonl").exists()
    done = subprocess.run([*command, "--resume"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stderr == "150 readings of 150 files: 150 checked shapes.\n"
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["all.jsonl"]
    lines = (tmp_path / "out/all.jsonl").read_text().splitlines()
    assert [line.split('"')[5] for line in lines] == [f"in/{name}" for name in names]
