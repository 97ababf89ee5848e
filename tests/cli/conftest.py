"""What the offline tests share."""

import pytest

from support.planner import Planner


@pytest.fixture
def plan(presplit, tmp_path):
    """plan(spec, *flags) gives a plan that succeeded, and plan.refuses(spec, *words) none."""
    return Planner(presplit, tmp_path)
