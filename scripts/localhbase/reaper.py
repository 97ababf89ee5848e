"""Clean up a workspace when standard input closes, as it does however the owner ends."""

import argparse
import shutil
import sys

from .workspace import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Workspace)
    parser.add_argument("--delete", action="store_true")
    options = parser.parse_args()

    sys.stdin.read()
    options.workspace.stop()
    if options.delete:
        shutil.rmtree(options.workspace.folder, ignore_errors=True)


if __name__ == "__main__":
    main()
