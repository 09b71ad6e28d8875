"""Stand in for `python -m STAGE`, by handing the job to the job server.

Run as a plain file, with no site packages, so that it starts in a few milliseconds.
"""

import json
import os
import signal
import socket
import sys

KILLED = 137  # as a shell reports SIGKILL

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback of ours in the job's log
    address, *words = sys.argv[1:]
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        job = [os.getcwd(), dict(os.environ), words]  # noqa: PTH109 (pathlib is slow to load)
        server.sendall(json.dumps(job).encode() + b"\n")
        sys.exit(int(server.recv(8) or KILLED))
