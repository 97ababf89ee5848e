"""A real HBase cluster, its gateways, its shell and OpenTSDB, all on loopback."""

from .cluster import Cluster
from .errors import LocalHBaseError
from .gateway import GATEWAY_VERSIONS, MODES, Gateway
from .kdc import Kdc, User
from .opentsdb import OpenTsdb
from .profile import Profile
from .shell import HBaseShell
from .workspace import Workspace, temporary_workspace

__all__ = [
    "GATEWAY_VERSIONS",
    "MODES",
    "Cluster",
    "Gateway",
    "HBaseShell",
    "Kdc",
    "LocalHBaseError",
    "OpenTsdb",
    "Profile",
    "User",
    "Workspace",
    "temporary_workspace",
]
