"""The command line behind the Makefile. Run it from the project's root."""

import argparse
import signal
import sys
from pathlib import Path

from ._runner import audit, commands


def main() -> int:
    parser = argparse.ArgumentParser("python -m rmtlib.replication", description=__doc__)
    parser.add_argument("command", choices=["replicate", "accept", "validate", "run", "audit"])
    parser.add_argument("--notebooks", default="", help="names, or their first words")
    parser.add_argument("--parameters", default="", help="for run: name=value name=value")
    parser.add_argument("--cwd", default=".", type=Path, help="for run: where paths start")
    parser.add_argument("--parts", default="", help=f"for audit: any of {' '.join(audit.PARTS)}")
    args = parser.parse_args()
    root, names = Path.cwd(), args.notebooks.split()
    if args.parameters and args.command != "run":
        parser.error(f"{args.command} uses the default parameters; P= is for make run")
    if names and args.command == "replicate":
        parser.error("replicate runs every notebook; NB= is for run, validate, accept and audit")
    actions = {
        "replicate": lambda: commands.replicate(root),
        "accept": lambda: commands.accept(root, names),
        "validate": lambda: commands.validate(root, names),
        "run": lambda: commands.run(root, names, args.parameters, args.cwd.resolve()),
        "audit": lambda: audit.audit(root, names, args.parts.split()),
    }
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    try:
        return 0 if actions[args.command]() else 1
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130


def _interrupt(*_: object) -> None:
    """Unwind once: a second signal must not cut the clean-up short."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == "__main__":
    sys.exit(main())
