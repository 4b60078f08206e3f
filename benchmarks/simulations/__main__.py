"""Check the stated rates on simulated tables: python -m benchmarks.simulations [NAME...]"""

import argparse
from importlib import import_module
from pathlib import Path


def main() -> None:
    available = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks.simulations")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(available)}")
    parser.add_argument("--tables", type=int, default=1000, help="for each figure (default 1000)")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(available):
        parser.error(f"no simulation {min(unknown)!r}. Choose from: {', '.join(available)}.")
    if arguments.tables < 1:
        parser.error("--tables must be 1 or more.")
    for name in arguments.names or available:
        module = import_module(f"{__package__}.{name}")
        print(f"\n{name}: {module.__doc__}\n", flush=True)
        module.run(arguments.tables)


if __name__ == "__main__":
    main()
