"""What the VM starts: `python -I -m samovar.compiler LIBRARY_FOLDER`."""

import gc
import os
import sys

os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # The program's files and sockets are not ours to keep open.
gc.disable()  # The server collects between compilations.

from samovar.compiler.server import main  # noqa: E402

main(sys.argv[1:])
