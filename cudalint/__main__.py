"""`python -m cudalint`."""

import os
import sys

# `-m` puts the working folder first on the import path, and nothing in a linted tree may be run.
if sys.path[0] in ("", os.getcwd()) and os.path.dirname(os.path.dirname(__file__)) != os.getcwd():
    del sys.path[0]

if __name__ == "__main__":
    from cudalint.cli import main

    sys.exit(main())
