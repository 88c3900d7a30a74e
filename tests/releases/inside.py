"""What the tests do inside the upgraded installation, by way of `errpara shell`."""

import csv
import json
from decimal import Decimal

from tests.releases import user, vendor
from tests.releases.user import errpara

user.set_up()


def show(value):
    print(json.dumps(value, default=str))


def tables(name):
    found = {table: user.table(name, table) for table in user.TABLES}
    for row in found["paraphrases"]:
        row["workers"].sort()  # they come in no set order
    return found


def read(files):
    """Each campaign's report and tables, and the output of the commands that `files` names."""
    return {
        name: {
            "report": user.report(name),
            "tables": tables(name),
            "files": {line: user.lines_or_refusal(line.replace("NAME", name)) for line in lines},
        }
        for name, lines in files.items()
    }


def pay(name):
    """Make a sheet of what a campaign owes. Returns its total, and the reply to asking again."""
    sheet = csv.DictReader(errpara(f"crowd payout {name}").lstrip("\ufeff").splitlines())
    total = sum(Decimal(row["total"]) for row in sheet)
    return total, *user.lines_or_refusal(f"crowd payout {name}")


def finish(names):
    """Run these campaigns to their end, and return their tables."""
    for name in names:
        vendor.finish(name)
    return {name: tables(name) for name in names}


def import_bundles(paths):
    for name, path in paths.items():
        errpara(f"dataset import {path} --name {name}")
