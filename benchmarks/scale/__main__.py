import argparse
from contextlib import ExitStack

from benchmarks.support import print_table, start_certo
from tests.install import Install
from tests.servers import Postgres


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Time pages, endpoints, commands and the worker at one size."
    )
    parser.add_argument("size", type=int, help="How many photos people have tagged.")
    parser.add_argument("--postgres", action="store_true", help="On a PostgreSQL server of its own.")
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).url if options.postgres else ""
        install = stack.enter_context(Install(start_certo(url), CERTO_DATABASE_URL=url))
        from benchmarks.scale.steps import measure

        title = f"{options.size:,}, {'PostgreSQL' if url else 'SQLite'}"
        print_table(["", title], measure(install, options.size))


main()
