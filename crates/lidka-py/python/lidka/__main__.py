"""The `lidka` command, which is also `python -m lidka`."""

import os
import signal
import sys

from lidka import _native


def main() -> int:
    """Undo what Python does to a process and a native program does not, and run the command."""
    # The command has its own handler. Python's would run as well, and raise KeyboardInterrupt.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        # A standard stream that is closed would leave its number to the next file that is opened.
        while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
            pass
        os.close(descriptor)
    return _native.run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
