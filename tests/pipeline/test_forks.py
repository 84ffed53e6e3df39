import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux.")

# A process of its own has one thread. Only a copy of it knows these jobs, and has its mark.
START = """
from derender.apps.cli.threads import limit_threads
limit_threads()
import os, sys, threading, time
from functools import partial
from derender.pipeline.pools import Processes
sys.mark = "copy"
def crash(): os._exit(1)
def hang(): time.sleep(99)
def files(): return sorted(os.readlink(e)[:5] for e in os.scandir("/proc/self/fd") if int(e.name) > 2)
origin = partial(eval, "[getattr(__import__('sys'), 'mark', 'fresh')]")
"""


def printed(code):
    done = subprocess.run([sys.executable, "-c", START + code], capture_output=True, text=True, timeout=80)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize(("job", "seconds", "code"), [("crash", 60, "crashed"), ("hang", 1, "time_limit")])
def test_a_lost_copy_gives_way_to_a_fresh_process(job, seconds, code):
    run = f"""
pool = Processes(1, {seconds}, fork=True)
print(pool.submit(origin)().results, pool.submit({job})().lost.code, end=" ")
pool._seconds = 60
print(pool.submit(origin)().results)
pool.close()
"""
    assert printed(run) == f"['copy'] {code} ['fresh']"


def test_a_process_with_another_thread_is_not_copied():
    run = """
threading.Thread(target=hang, daemon=True).start()
print(Processes(1, 60, fork=True).submit(origin)().results)
"""
    assert printed(run) == "['fresh']"


def test_a_copy_holds_no_pipe_but_its_own_and_ends_with_its_parent():
    # The copies hold standard error open, so `printed` returns only when they have ended.
    run = """
first, second = Processes(2, 60, fork=True), Processes(1, 60, fork=True)
print(second.submit(files)().results.count("pipe:"), flush=True)
os._exit(0)
"""
    assert printed(run) == "2"
