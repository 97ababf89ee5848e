"""What the tests share. The fixtures that hand it out are in tests/conftest.py."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
