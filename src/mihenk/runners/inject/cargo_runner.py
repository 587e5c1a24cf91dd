"""Cargo starts this with a test program: it notes the program and its environment, and runs it."""

import json
import os
import sys

if __name__ == "__main__":
    record, *command = sys.argv[1:]
    with open(record, "w", encoding="utf-8") as file:
        json.dump([command[0], dict(os.environ)], file)
    os.execv(command[0], command)
