"""Random programs that check the passes: `python -m differential --help`, from tests/."""
