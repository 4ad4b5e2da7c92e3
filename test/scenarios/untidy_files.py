"""Small files as people have them, with the rows that they mean."""

from dataclasses import dataclass


@dataclass(frozen=True)
class File:
    columns: str
    text: str
    rows: str  # As for VALUES.
    # If there are any, "dialect auto" must ask for the first of them, and load the file with them.
    options: str = ""


HEADERS = {
    "words": File(
        "sku int, unit_price numeric, in_stock int", "SKU,inStock,Unit Price\n7,3,2.5\n", "(7, 2.5, 3)"
    ),
    "no key": File(
        "id serial, given_name text, e_mail text",
        "Given name,EMail\nIda,i@example.org\n",
        "(1, 'Ida', 'i@example.org')",
    ),
    "units": File("box text, width int, depth int", "Box,Depth [mm],Width (mm)\nA,30,20\n", "('A', 20, 30)"),
    "years": File(
        "crop text, y1990 int, y1991 int", "Crop,1990,1991\nRye,5,6\n", "('Rye', 5, 6)", "HEADER true"
    ),
    "foreign": File("name text, town text", "Nom,Ville\nIda,Metz\n", "('Ida', 'Metz')", "HEADER true"),
    "index": File(
        "id serial, tree text, age int", ",tree,age\n0,ash,12.0\n1,yew,\n", "(1, 'ash', 12), (2, 'yew', NULL)"
    ),
    "saved index": File("tree text, age int", "Unnamed: 0,age,tree\n4,12,ash\n", "('ash', 12)"),
    "empty columns": File("n int, s text", "n,,s,,\r\n1,,a,,\r\n2,,b\r\n,,,,\r\n", "(1, 'a'), (2, 'b')"),
    "repeated": File("a text, b text", 'a,b\nx,y\n\ufeffa,b\nz,w\n"a","b"\na,b\n', "('x', 'y'), ('z', 'w')"),
}

OTHER_LINES = {
    "note": File(
        "port text, ships int",
        "port,ships\nBrest,12\nCork,9\n,\nProvisional,\n",
        "('Brest', 12), ('Cork', 9)",
        "skip_footer 1",
    ),
    "sum": File(
        "port text, ships int, tons numeric",
        "port,ships,tons\nBrest,12,0.5\nCork,9,4\n,21,4.5\n",
        "('Brest', 12, 0.5), ('Cork', 9, 4)",
        "skip_footer 1",
    ),
    "sum of text": File(
        "port text, tons text",
        "port;tons\nBrest;12,5\nCork;9\nInsgesamt;21,5\n",
        "('Brest', '12,5'), ('Cork', '9')",
        "skip_footer 1",
    ),
    "trailer": File("day date, n int", "2031-05-06,1\n== end ==\n", "('2031-05-06', 1)", "skip_footer 1"),
    "client": File(
        "n int, s text",
        "n|s\r\n--|--\r\n1|NULL\r\n\r\n(1 row affected)\r\n",
        "(1, NULL)",
        "skip_footer 1, null_if ('NULL')",
    ),
    "comments": File("s text, t text", '# v2\ns,t\na,"b\n# c"\n# d,e\n', "('a', E'b\\n# c')", "comment '#'"),
    "end of file": File("n int, s text", '1,"a"\r\n2,b\x1a', "(1, 'a'), (2, 'b')"),
    "one column": File("n int", "1\n\n2\n", "(1), (NULL), (2)", "blank_lines keep"),
    "ordinary end": File(
        "n int, s text, m int", "1,a,10\n2,b,20\n3,,30\n", "(1, 'a', 10), (2, 'b', 20), (3, NULL, 30)"
    ),
}

SYNTAX = {
    "accounts": File(
        "n int, s text", "1\tLAB\\ted\n2\tLAB\\ruth\n", r"(1, 'LAB\ted'), (2, 'LAB\ruth')", "FORMAT csv"
    ),
    "blank line": File("n int, s text", "1\ta\\tb\n\n2\tc\n", "(1, E'a\\tb'), (2, 'c')", "FORMAT text"),
    "paths": File("n int, s text", "1\tdocs\\new\n2\tdocs\\old\n", r"(1, 'docs\new'), (2, 'docs\old')"),
    "escaped breaks": File(
        "k text, s text", "K1\ta\\\nb\\\tc\nK2\td\n", r"('K1', E'a\nb\tc'), ('K2', 'd')", "FORMAT text"
    ),
    "control-A": File("n int, s text, t text", "1\x01\\N\x01\n", "(1, NULL, '')"),
    "long delimiter": File("n int, s text", "1^|^a|b\n2^|^c\n", "(1, 'a|b'), (2, 'c')"),
    "spaces": File("n int, s text, t text", 'n, s, t\n1, a, "b, c"\n', "(1, 'a', 'b, c')"),
    "inches": File(
        "n int, s text", '1,3" pin\n2,"a, b"\n3,4" pin\n', """(1, '3" pin'), (2, 'a, b'), (3, '4" pin')"""
    ),
    "formula": File("n int, s text", '1,="0042"\n', "(1, '0042')"),
}

VALUES = {
    "markers": File(
        "n int, d date",
        "n,d\n,n/a\nn/a,2031-05-06\n",
        "(NULL, NULL), (NULL, '2031-05-06')",
        "null_if ('n/a')",
    ),
    "padded": File(
        "n int, d date, b bool",
        'n,d,b\n1,  ,""\n ,2031-05-06, t\n',
        "(1, NULL::date, NULL::bool), (NULL, '2031-05-06', true)",
    ),
    "thousands": File("s text, n int", 's,n\na,"12,345"\nb,67\n', "('a', 12345), ('b', 67)"),
    "accounting": File(
        "s text, n numeric", "s,n\na,(1.50)\nb,£4.00\nc,2.25-\n", "('a', -1.50), ('b', 4.00), ('c', -2.25)"
    ),
    "powers": File("n int, m int", "n,m\n1e+05,2.0\n", "(100000, 2)"),
    "money": File("n int, m money", "n;m\n1;7,25\n", "(1, '7.25')"),
    "day first": File("d date", "d\n02/06/2031\n30/06/2031\n", "('2031-06-02'), ('2031-06-30')"),
    "either first": File("d date, n int", "05-06-2031;1\n", "('2031-06-05', 1)", "date_format 'DD-MM-YYYY'"),
    "short year": File("d date, n int", "31-05-06,1\n", "('2031-05-06', 1)", "date_format 'YY-MM-DD'"),
    "dotted clock": File(
        "n int, t timestamp",
        "1,06-MAY-31 03.04.05 PM\n",
        "(1, '2031-05-06 15:04:05')",
        "timestamp_format 'DD-MON-YY HH.MI.SS AM'",
    ),
    "seconds": File(
        "n int, t timestamptz", "1,1700000101\n", "(1, '2023-11-14 22:15:01Z')", "timestamp_format 'epoch'"
    ),
}

FILES = {**HEADERS, **OTHER_LINES, **SYNTAX, **VALUES}
