"""What a failed run must look like."""

from .presplit import Result

JSON = ("--format", "json")


def assert_failed(result: Result, status: int, code: str, *words: str) -> None:
    """For a run with `JSON`: that status and error code, and a one-line message with `words`."""
    assert result.status == status, result
    error = result.json["error"]
    assert result.json["status"] == "error", result
    assert (error["code"], error["retryable"]) == (code, status == 4), result
    assert "\n" not in error["message"], result
    for phrase in words:
        assert phrase in error["message"], f"{phrase!r} is missing from\n{result}"
