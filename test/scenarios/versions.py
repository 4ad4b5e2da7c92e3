"""The versions of the SQL objects that a set of scripts names, and what each leaves in a database."""

import re
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "src" / "extension"

_MEMBERSHIP = """
    deptype = 'e' AND refclassid = 'pg_extension'::regclass
    AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'parallel_copy')"""


def default_version(scripts=SCRIPTS):
    return re.search(r"(?m)^default_version = '(.*)'", (scripts / "parallel_copy.control").read_text())[1]


def named_versions(scripts=SCRIPTS):
    names = {name for script in scripts.glob("parallel_copy--*.sql") for name in script.stem.split("--")[1:]}
    return sorted(names, key=lambda name: [int(number) for number in name.split(".")])


def install_version(scripts=SCRIPTS):
    """The version of the one install script. Older versions can only be updated."""
    version, = (name for name in named_versions(scripts) if (scripts / f"parallel_copy--{name}.sql").exists())
    return version


def objects_after(cluster, *scripts, template="template1"):
    """Runs each script in a connection of its own to a new database.

    Returns the extension's version, members and their definitions.
    """
    cluster.sql(f"DROP DATABASE IF EXISTS objects WITH (FORCE); CREATE DATABASE objects TEMPLATE {template}")
    for script in scripts:
        cluster.sql(script, database="objects")
    # pg_dump leaves out an extension's members, and the privileges with which they began.
    members = cluster.sql(f"""
        SELECT extversion FROM pg_extension WHERE extname = 'parallel_copy';
        SELECT pg_describe_object(classid, objid, 0) FROM pg_depend WHERE {_MEMBERSHIP} ORDER BY 1;
        DELETE FROM pg_init_privs WHERE privtype = 'e';
        DELETE FROM pg_depend WHERE {_MEMBERSHIP}""", database="objects")
    dump = cluster.run("pg_dump", "--schema-only", "--create", "objects")
    # The commands for psql carry a random key.
    return members.splitlines() + [line for line in dump.splitlines() if not line.startswith("\\")]


def check_updates(test, cluster, scripts=SCRIPTS):
    """Fails unless each version that installs, once updated, equals a fresh install, which is returned."""
    versions = named_versions(scripts)
    test.assertEqual(versions[-1], default_version(scripts), "the newest script must lead to the default")
    fresh = objects_after(cluster, "CREATE EXTENSION parallel_copy")
    test.assertEqual(fresh[0], versions[-1])
    test.assertIn("function parallel_copy.activate()", fresh)
    test.assertIn("CREATE FUNCTION parallel_copy.activate() RETURNS void", fresh)
    for version in versions[versions.index(install_version(scripts)):]:
        with test.subTest(version=version):
            # A user updates in a later connection than the one that created the extension.
            updated = objects_after(cluster, f"CREATE EXTENSION parallel_copy VERSION '{version}'",
                                    "ALTER EXTENSION parallel_copy UPDATE")
            test.assertEqual(updated, fresh)
    return fresh
