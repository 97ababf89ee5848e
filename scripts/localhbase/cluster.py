"""HBase's servers together with the gateway that stands before them."""

from .cache import locked
from .errors import LocalHBaseError
from .gateway import Gateway
from .servers import Servers


class Cluster(Servers):
    @property
    def server(self) -> str:
        """The URL of the default gateway."""
        return self.default_gateway.url

    @property
    def default_gateway(self) -> Gateway:
        return Gateway(self, "sasl-privacy" if self.profile.secured else "binary")

    def start(self, *, gateway: bool = True) -> "Cluster":
        """Start an empty cluster and its default gateway; keep whichever runs already."""
        self.workspace.claim()
        with locked(self.workspace.folder / "start.lock"):
            if Cluster(self.workspace).running:
                self._require_same_profile()
                if gateway:
                    self.default_gateway.start()
                return self
            self.workspace.clear()
            try:
                self._start_servers()
                if gateway:
                    self.default_gateway.start()
            except BaseException:
                self.stop()
                raise
        return self

    def stop(self) -> None:
        """Stop the cluster and everything else in its workspace."""
        self.workspace.stop()

    def _require_same_profile(self) -> None:
        if Cluster(self.workspace).profile != self.profile:
            folder = self.workspace.folder
            raise LocalHBaseError(f"a cluster of another kind runs in {folder}; stop it first")
