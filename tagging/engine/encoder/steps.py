"""The entry point of the encoder's child processes.

The step is named on the command line and its arguments come as JSON on standard input. Progress goes to
standard error. Standard output carries nothing but the sentence that explains a failure.
"""

import contextlib
import importlib
import json
import sys
from pathlib import Path

from tagging.engine.encoder.cache import ModelFolder
from tagging.engine.errors import CertoError


def main(step: str) -> int:
    arguments = json.load(sys.stdin)
    folder = ModelFolder(Path(arguments.pop("folder")))
    try:
        with contextlib.redirect_stdout(sys.stderr):
            importlib.import_module(f"tagging.engine.encoder.{step}").run(folder, **arguments)
    except CertoError as error:
        print(error)
        return 1
    except OSError as error:
        print(f"The encoder's {step} step failed: {error.strerror or error}.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
