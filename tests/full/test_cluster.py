"""A real Dask scheduler and two workers, on loopback."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client, LocalCluster
from PIL import Image

COMMAND = str(Path(sys.executable).with_name("derender"))


def test_a_batch_on_a_cluster_outlives_a_worker_and_gives_the_same_bytes(tmp_path):
    (tmp_path / "in").mkdir()
    for k in range(400):
        image = Image.new("RGB", (200, 160), "white")
        image.paste("red", (20, 10, 32 + k % 90, 22 + k // 4))
        image.save(tmp_path / "in" / f"{k:03}.png")
    (tmp_path / "in/cut.png").write_bytes(b"\x89PNG")
    # The paths are relative and the workers are in another folder, so they cannot open the files.
    command = [COMMAND, "read", "in", "gone.png", "--as", "shapes", "-o"]
    quiet = {"dashboard_address": None, "worker_dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with (
        LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, **quiet) as cluster,
        Client(cluster) as client,
        subprocess.Popen([*command, "far.jsonl", "--scheduler", cluster.scheduler_address], cwd=tmp_path) as run,
    ):
        while sum(path.stat().st_size for path in tmp_path.glob(".derender-journal*")) < 10_000:
            assert run.poll() is None
            time.sleep(0.01)
        os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
        assert run.poll() is None
    assert subprocess.run([*command, "near.jsonl"], cwd=tmp_path, check=False).returncode == run.returncode == 1
    assert (tmp_path / "far.jsonl").read_bytes() == (tmp_path / "near.jsonl").read_bytes()


def test_a_lost_scheduler_is_one_line_and_the_run_can_be_resumed(tmp_path):
    (tmp_path / "in").mkdir()
    for k in range(300):
        Image.new("RGB", (40 + k, 40), "red").save(tmp_path / "in" / f"{k:03}.png")
    command = [COMMAND, "read", "in", "--as", "shapes", "-o", "all.jsonl"]
    quiet = {"dashboard_address": None, "worker_dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with LocalCluster(host="127.0.0.1", n_workers=1, threads_per_worker=1, **quiet) as cluster:
        far = [*command, "--scheduler", cluster.scheduler_address]
        run = subprocess.Popen(far, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        while sum(path.stat().st_size for path in tmp_path.glob(".derender-journal*")) < 2000:
            assert run.poll() is None
            time.sleep(0.01)
        cluster.sync(cluster.scheduler.close)
        complaints = run.communicate(timeout=120)[1].splitlines()
    assert (run.returncode, len(complaints), "scheduler was lost" in complaints[0]) == (1, 1, True), complaints
    subprocess.run([*command, "--resume", "-j", "1"], cwd=tmp_path, check=True)
    assert len((tmp_path / "all.jsonl").read_text().splitlines()) == 300
