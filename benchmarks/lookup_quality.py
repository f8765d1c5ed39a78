"""Scores search on the queries in tests/data, which are model-written and model-labelled.

The misses of the held-out queries are not listed, so that they stay out of tuning.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from advisor_setup.knowledge.search import Found, search

DATA = Path(__file__).parent.parent / "tests/data"


def judge(row: dict[str, Any], found: Found) -> Iterator[tuple[str, bool]]:
    """Each measure that applies to this query, and whether search met it."""
    if row["kind"] == "off-topic":
        yield "unrelated: nothing", not found.pages
        yield "unrelated: no page opened", not found.strong
    elif row["kind"] == "no-page":
        yield "no page: none opened", not found.strong
    else:
        first = any(page in row["accept"] for page in found.pages[:1])
        yield "first", first
        yield f"first: {row['kind']}", first
        yield "top three", any(page in row["accept"] for page in found.pages[:3])
        yield (
            ("right first: opened", found.strong) if first else ("wrong first: not opened", not found.strong)
        )


def main() -> None:
    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for part, name in ("tuning", "queries.jsonl"), ("held out", "queries-held-out.jsonl"):
        for row in map(json.loads, (DATA / name).read_text(encoding="utf-8").splitlines()):
            found = search(row["query"])
            measures = dict(judge(row, found))
            for measure, met in measures.items():
                outcomes[part, measure].append(met)
            if part == "tuning" and not all(measures.values()):
                print(f"miss: {row['query']!r} gave {found}")
    for (part, measure), results in sorted(outcomes.items()):
        print(f"{part:10}{measure:27}{sum(results):4} of {len(results):<4}{sum(results) / len(results):5.0%}")


if __name__ == "__main__":
    main()
