"""Each test here runs on a whole cluster of each version in LOCAL_HBASE_VERSIONS, or of all."""

import os
from contextlib import closing

import pytest

from localhbase import Profile
from localhbase.jars import CLUSTER_VERSIONS
from support.own_client import OwnClient
from support.stand import open_stand

VERSIONS = os.environ.get("LOCAL_HBASE_VERSIONS", "").split() or CLUSTER_VERSIONS


@pytest.fixture(scope="session", params=VERSIONS)
def stand(request):
    """With HBase's own timers and no gateway. Its oracle is that version's own client."""
    with open_stand(Profile(request.param, default_timers=True)) as running:
        running.oracle = OwnClient(running.cluster, running.workspace.folder / "own-client")
        with closing(running.oracle):
            yield running
