import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mildml.errors import MildMLError
from mildml.pipeline.reading.examine import Skipped, Task, examine_photos
from mildml.vision.models import choose_features
from tests.vision.scenes import pair

distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture
def cluster(tmp_path):
    options = {"n_workers": 0, "scheduler_port": 0, "silence_logs": 50, **LOOPBACK}
    with distributed.LocalCluster(**options) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        command += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=300)
            yield scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def comparable(results):
    return sorted(
        (r.path, r.reason)
        if isinstance(r, Skipped)
        else (r.path, r.digest, r.fingerprint, r.metadata, [(f.box, *f.vector) for f in r.faces])
        for r in results
    )


def test_a_cluster_that_loses_a_machine_matches_a_local_run(cluster, tmp_path, models, monkeypatch):
    scheduler, workers = cluster
    for i in range(200):
        pair(i, i + 7, pose=i // 40)[0].save(tmp_path / f"{i}.jpg")
    (tmp_path / "50.jpg").write_text("not a photo")
    features = choose_features("sface", models)
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path)  # where the cluster's workers are not
        tasks = [Task(f"{i}.jpg", Path()) for i in range(200)]
        psutil.Process(workers[0].pid).suspend()  # so that it is sure to die with work in hand
        results = examine_photos(tasks, features, cluster=scheduler.scheduler_address)
        remote = [next(results)]
        assert any(machine.processing for machine in scheduler.scheduler.workers.values())
        workers[0].kill()
        remote += results
        assert comparable(remote) == comparable(examine_photos(tasks, features, jobs=2))
    assert len(remote) == 200
    assert len(scheduler.scheduler.workers) == 1

    unshared = [Task("0.jpg", tmp_path / "not mounted")]
    with pytest.raises(MildMLError, match=r"not mounted.*same path"):
        list(examine_photos(unshared, features, cluster=scheduler.scheduler_address))


def test_no_scheduler_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("mildml.pipeline.reading.cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(MildMLError, match=f"No Dask scheduler answers at {address}"):
            examine_photos([Task("a.jpg", tmp_path)], choose_features("sift"), cluster=address)
