"""The cases of scripts/benchmark, and what they share."""
