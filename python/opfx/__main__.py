"""`python -m opfx` is the `opfx` command."""

import sys

from .cli import main

sys.exit(main())
