"""Scores search on labelled queries: tests/data/queries.jsonl, or the file that you name.

Each line holds a `query` and `accept`, the ids of the pages that answer it. Only totals are printed unless
you ask for the misses, so that a held-out set stays out of tuning.
"""

import json
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from typing import Any

from advisor_setup.knowledge.pages import listed_id
from advisor_setup.knowledge.search import Found, search

TUNING_SET = Path(__file__).parent.parent / "tests/data/queries.jsonl"


def judge(row: dict[str, Any], found: Found) -> dict[str, bool]:
    """Each measure that applies to this query, and whether search met it."""
    if row.get("kind") == "off-topic":
        return {"An unrelated question finds nothing": not found.pages}
    if not row["accept"]:
        return {"A question with no page opens none": not found.strong}
    is_right = [listed_id(page) in map(listed_id, row["accept"]) for page in found.pages]
    measures = {
        "The right page is first": any(is_right[:1]),
        "The right page is in the top three": any(is_right[:3]),
        "The match is strong": found.strong,
    }
    if found.strong:
        measures["A strong match is right"] = is_right[0]
    return measures


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="?", type=Path, default=TUNING_SET)
    parser.add_argument("--misses", action="store_true", help="list the queries that fall short")
    args = parser.parse_args()
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for line in args.queries.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        found = search(row["query"])
        measures = judge(row, found)
        for measure, met in measures.items():
            outcomes[measure].append(met)
        if args.misses and not all(measures.values()):
            print(f"{row['query']!r} gave {found}")
    for measure, results in outcomes.items():
        print(f"{measure:38}{sum(results):4} of {len(results):<4}{sum(results) / len(results):5.0%}")


if __name__ == "__main__":
    main()
