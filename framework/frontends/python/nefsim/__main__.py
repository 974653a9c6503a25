"""The nefsim command."""

import os
import signal
import sys

from nefsim import _core


def main() -> int:
    # Python's signal handlers would not run until the command returns.
    for signal_number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(signal_number, signal.SIG_DFL)
    return _core.run_command_line([b"nefsim", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
