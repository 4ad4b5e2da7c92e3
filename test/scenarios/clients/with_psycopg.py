"""Loads table t through psycopg, in text and in binary, and prints how each load ended."""

import psycopg


def load(connection, options, values):
    try:
        with connection.cursor() as cursor:
            with cursor.copy(f"COPY t FROM STDIN ({options})") as copy:
                copy.set_types(["int4", "text"])
                for value in values:
                    if value is None:
                        raise KeyError("the application gave up")
                    copy.write_row((value, f"tab\t{value}\né"))
            print(cursor.rowcount)
    except (KeyError, psycopg.errors.QueryCanceled):
        print("gave up")
    except psycopg.Error as error:
        print(error.sqlstate)


with psycopg.connect(autocommit=True) as connection:
    load(connection, "parallel 2", range(20000))
    load(connection, "format binary, parallel 2", [*range(20000, 30000), 5])
    load(connection, "parallel 2", [*range(20000, 30000), None])
    load(connection, "format binary, parallel 2", range(20000, 40000))
