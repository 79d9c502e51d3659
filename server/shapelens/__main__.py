"""`python -m shapelens`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the current folder first on the path, where a user's `rich.py` would be run in place of the library.
    installed_in = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if not sys.flags.safe_path and sys.path[0] != installed_in:
        del sys.path[0]

    from shapelens.cli import main

    sys.exit(main())
