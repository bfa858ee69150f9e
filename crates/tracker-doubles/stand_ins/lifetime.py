"""Keeps a script from outliving a test that was killed."""

import os
import sys
import threading


def exit_when_stdin_closes():
    def watch():
        sys.stdin.read()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
