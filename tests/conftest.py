"""The fixtures of all Python tests. Each server starts when a test first asks for it."""

import itertools
import os
import secrets
import textwrap
from contextlib import ExitStack, closing
from functools import partial

import pytest

from localhbase import Cluster, Gateway, HBaseShell, Kdc, OpenTsdb, Workspace, temporary_workspace
from localhbase.jars import HBASE_VERSION
from support import ROOT
from support.oracle import Oracle
from support.presplit import Presplit, binaries
from support.proxy import Proxy

OFFLINE_TESTS = ROOT / "tests" / "cli"
REAL_TESTS = (ROOT / "tests" / "real", ROOT / "tests" / "faults")
GATEWAY_VERSION = os.environ.get("LOCAL_HBASE_GATEWAY_VERSION", HBASE_VERSION)

# In every name that this run makes, so that runs can share a cluster and clean up after themselves.
RUN_ID = f"t{secrets.token_hex(4)}"
_serial_numbers = itertools.count(1)


def unique_name(label=""):
    # Fixed width, so that no name is a prefix of another.
    return "_".join(filter(None, [RUN_ID, f"{next(_serial_numbers):04}", label]))


def pytest_runtest_setup(item):
    if OFFLINE_TESTS in item.path.parents and "cluster" in item.fixturenames:
        pytest.fail("tests/cli is offline; a test that needs HBase belongs in tests/real")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and any(folder in item.path.parents for folder in REAL_TESTS):
        report.outcome = "failed"
        report.longrepr = f"a test against real HBase must not be skipped: {report.longrepr}"


@pytest.fixture(params=binaries(), ids=lambda path: path.parent.name)
def presplit(request):
    """The product: a test that takes it runs once for each of PRESPLIT_BINARIES."""
    with closing(Presplit(request.param)) as product:
        yield product


@pytest.fixture
def presplit_once():
    """The last of PRESPLIT_BINARIES, for a test whose time goes to Java and not to the product."""
    with closing(Presplit(binaries()[-1])) as product:
        yield product


@pytest.fixture
def online(presplit, cluster):
    """`presplit`, pointed at the cluster and asked for JSON."""
    return partial(_run_online, presplit, cluster)


@pytest.fixture
def online_once(presplit_once, cluster):
    return partial(_run_online, presplit_once, cluster)


def _run_online(product, cluster, *arguments, **options):
    return product(*arguments, "--server", cluster.server, "--format", "json", **options)


@pytest.fixture
def spec(tmp_path):
    """spec(text, name="spec.cfg") writes a file in tmp_path. Text is dedented; bytes are not."""

    def write(text, name="spec.cfg"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    return write


@pytest.fixture(scope="session")
def table_name():
    """table_name(label="") gives a name that is new to the cluster, for a table or a namespace."""
    return unique_name


@pytest.fixture(scope="session")
def workspace():
    """The home of the servers that this run starts, none of which outlives it."""
    with temporary_workspace() as home:
        yield home


@pytest.fixture(scope="session")
def cluster(workspace):
    """The running cluster that LOCAL_HBASE_DIR names, or else a new one."""
    folder = os.environ.get("LOCAL_HBASE_DIR")
    if not folder:
        yield Cluster(workspace).start()
        return
    shared = Cluster(Workspace(folder))
    shared.default_gateway.start()
    yield shared
    with closing(Oracle(shared, workspace.folder / "cleaner")) as cleaner:
        cleaner.drop_containing(RUN_ID)


@pytest.fixture(scope="session")
def gateway(cluster, workspace):
    """gateway(mode, version) gives a running gateway, which later tests use again."""

    def running(mode="binary", version=GATEWAY_VERSION):
        return Gateway(cluster, mode, version, workspace=workspace).start()

    return running


@pytest.fixture
def own_gateway(cluster, workspace):
    """own_gateway(mode, version, settings=) gives one test a gateway that is not yet started."""
    made = []

    def make(mode="binary", version=GATEWAY_VERSION, *, settings=None):
        name = unique_name()
        new = Gateway(cluster, mode, version, workspace=workspace, name=name, settings=settings)
        made.append(new)
        return new

    yield make
    for each in made:
        each.stop()


@pytest.fixture
def proxy(cluster):
    """proxy(plan, to=URL) stands in front of a gateway, by default the cluster's own."""
    with ExitStack() as proxies:

        def make(plan=lambda _: None, *, to=None):
            return proxies.enter_context(closing(Proxy(to or cluster.server, plan)))

        yield make


@pytest.fixture(scope="session")
def oracle(cluster, workspace):
    """HBase's own Java client."""
    with closing(Oracle(cluster, workspace.folder / "oracle")) as client:
        yield client


@pytest.fixture(scope="session")
def hbase_shell(cluster, workspace):
    """hbase_shell(statements, cwd=, check=) runs the real `hbase shell -n`."""
    return HBaseShell(cluster, workspace).run


@pytest.fixture
def opentsdb(cluster, workspace):
    """opentsdb(settings) configures an installation with new table names; it makes no tables."""
    made = []

    def install(settings=None):
        name = unique_name("tsdb")
        tables = {
            f"tsd.storage.hbase.{kind}_table": f"{name}-{kind}"
            for kind in ("data", "uid", "tree", "meta")
        }
        made.append(OpenTsdb(cluster, tables | (settings or {}), workspace=workspace, name=name))
        return made[-1]

    yield install
    for each in made:
        each.stop()


@pytest.fixture(scope="session")
def kdc(workspace):
    """The KDC that the Kerberos gateways use."""
    return Kdc(workspace).start()
