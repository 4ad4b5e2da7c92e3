"""Compares random loads under on_error reject and on_conflict with inserting their rows one at a time.

Runs in the database postgres of a throwaway server, which must be UTF8 and have the extension. Input files go
to the server's directory.
"""

import argparse
import collections
import difflib
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "lib"))

import reference  # noqa: E402
from cases import Case, generate  # noqa: E402
from session import Result, Session, SqlError  # noqa: E402

SETTINGS = """
    SET search_path = row_case, row_shared, public; SET jit = off; SET synchronous_commit = off;
    SET statement_timeout = '50s'; SET parallel_copy.min_input_size = 0; SET client_encoding = 'UTF8';
    RESET client_min_messages"""
RESET = """
    SET client_min_messages = warning; DISCARD TEMP; DROP SCHEMA IF EXISTS row_case CASCADE;
    CREATE SCHEMA row_case; DELETE FROM audit; RESET client_min_messages;"""
CHECK_INDEXES = """
    SELECT FROM pg_class c, bt_index_check(c.oid, true)
    WHERE relkind = 'i' AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree')
        AND relnamespace IN ('row_case'::regnamespace, pg_my_temp_schema())"""


def describe_error(result: Result) -> str:
    line = re.search(r"COPY \w+, line (\d+)", result.messages)
    return re.findall(r"(?m)^ERROR: .*", result.messages)[0] + (f" at line {line[1]}" if line else "")


def probes(case: Case) -> str:
    queries = ["SELECT 'row', tableoid::regclass, brief(t::text) FROM t ORDER BY 2, 3",
               "SELECT 'audit', origin, entry FROM audit ORDER BY origin, n"]
    if case.rejects:
        # A long message loses its middle. BRIN gives the size of a summary, which rows on trial are part of.
        queries.append("SELECT 'reject', line, column_name, sqlstate, left(text, 200), right(text, 50), "
                       "brief(encode(raw, 'escape')) FROM bad, "
                       "regexp_replace(message, '[0-9]+ (?=exceeds maximum 8152 for)', '') text "
                       "ORDER BY line")
    if case.table.has_serial:
        queries.append("SELECT 'next value', nextval('counter')")
    if any("TABLE child" in statement for statement in case.table.late_statements):
        queries.append("SELECT 'child', alt FROM child ORDER BY alt")
    return ";".join([*queries, CHECK_INDEXES])


def outcome(session: Session, case: Case, load: str) -> list[str]:
    """Loads a new table, and returns all that can be seen of the result."""
    session.sql(f"{RESET} {case.setup} {case.begin} {case.settings}")
    session.send(load)
    result = session.wait(check=False)
    if result.sqlstate:
        session.sql("ROLLBACK")
        return [describe_error(result)]
    session.send("COMMIT;")
    if refusal := session.wait(check=False).sqlstate:
        return [f"ERROR at the commit: {refusal}"]
    # The reference selects its count of rows.
    tag = f"COPY {result.output}" if result.rows else result.tags[-1]
    return [tag, *re.findall(r"(?m)^(?:NOTICE|WARNING): .*", result.messages),
            *session.sql(probes(case)).splitlines()]


def differences(session: Session, case: Case, path: Path) -> tuple[list[str], list[str]]:
    """Returns the reference's outcome, and a diff from it to ours."""
    path.write_bytes(case.content)
    path.chmod(0o644)
    expected = outcome(session, case, reference.script(case))
    actual = outcome(session, case, case.statement(str(path)))
    return expected, list(difflib.unified_diff(expected, actual, "row by row", "ours", n=0, lineterm=""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", type=Path, required=True, help="the directory of its socket")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--case", type=int, help="runs only this case, prints it and keeps its input")
    arguments = parser.parse_args()
    path = arguments.server.absolute() / "row_by_row.input"
    counts: collections.Counter[str] = collections.Counter()

    with Session(arguments.server) as session:
        session.sql(Path(__file__).with_name("shared.sql").read_text() + SETTINGS)
        for number in range(arguments.cases) if arguments.case is None else [arguments.case]:
            case = generate(arguments.seed, number)
            name = f"--seed {arguments.seed} --case {number}"
            if arguments.case is not None:
                print(case.setup, case.begin, case.settings, case.statement(str(path)), sep="\n")
            try:
                expected, diff = differences(session, case, path)
            except (SqlError, TimeoutError) as error:
                print(f"==== COULD NOT FINISH: {name}\n{error}")
                return 2
            counts["ended in an error" if expected[0].startswith("ERROR") else "loaded"] += 1
            if diff:
                counts["differed"] += 1
                print(f"==== MISMATCH: {name}", case.statement("input"),
                      *diff[:14 if arguments.case is None else None], sep="\n", flush=True)
        if arguments.case is None:
            session.sql(f"{RESET} DROP SCHEMA row_case, row_shared CASCADE")
            path.unlink(missing_ok=True)

    print(f"row by row: {counts['loaded']} cases loaded and {counts['ended in an error']} ended in an error; "
          f"{counts['differed']} differed")
    return 1 if counts["differed"] else 0


if __name__ == "__main__":
    sys.exit(main())
