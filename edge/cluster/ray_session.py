"""Ray, on this machine or on a cluster."""

import logging
import os
import site
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from edge.cluster import network
from edge.core.errors import BadInput
from edge.core.wording import notice

T = TypeVar("T")

_LOCAL = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # whatever its name, it binds Ray to 127.0.0.1
    "GLOO_SOCKET_IFNAME": "lo",
    "RAY_BACKEND_LOG_LEVEL": "warning",
    "RAY_worker_maximum_startup_concurrency": "8",  # or it warns of its own helpers' number
}
_READERS = 2  # processors beside the workers', for Ray Data. Here they may share real ones.
_LOCAL_STORE_BYTES = 2**29


def require_reach(address: str | None) -> None:
    """Before long work, and not after it."""
    if address is None:
        network.require_namespaces(notice("start_ray", "start Ray yourself, and give its address"))
    else:
        network.require_answer(address, "ray")


def run(job: Callable[[], T], address: str | None, workers: int) -> T:
    """With no address, on a cluster of its own that is cut off from this machine's network."""
    if address is None:
        return network.call_sealed(partial(_locally, job, workers))
    return _connected(job, workers, address=address)


def _locally(job: Callable[[], T], workers: int) -> T:
    with tempfile.TemporaryDirectory() as home:
        # Without this file Ray asks the clouds' metadata addresses where it is, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.update(_LOCAL, PYTHONUSERBASE=site.getuserbase(), HOME=home, RAY_TMPDIR=home)
        return _connected(
            job,
            workers,
            address="local",
            num_cpus=workers + _READERS,
            object_store_memory=_LOCAL_STORE_BYTES,
            include_dashboard=False,
        )


def _connected(job: Callable[[], T], workers: int, **settings: Any) -> T:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray  # only now, since it reads the environment as it loads
    from ray.exceptions import AuthenticationError

    try:
        ray.init(logging_level=logging.ERROR, log_to_driver=False, **settings)
    except (ConnectionError, AuthenticationError, RuntimeError) as error:
        detail = str(error).strip().splitlines()[0]
        raise BadInput("ray_refused", "{detail}", detail=detail) from None
    try:
        if (processors := ray.cluster_resources().get("CPU", 0)) <= workers:
            raise BadInput(
                "too_many_workers",
                "the cluster has {processors:g} processors, and must keep one for reading",
                processors=processors,
            )
        return job()
    finally:
        ray.shutdown()
