"""Scores search on tests/data/queries.jsonl, whose queries are model-written and model-labelled.

The held-out queries were written after the phrasings and weights were settled. Their misses are not
listed, so that they stay out of tuning.
"""

import json
from collections import defaultdict
from pathlib import Path

from advisor_setup.knowledge.search import search

QUERIES = Path(__file__).parent.parent / "tests/data/queries.jsonl"


def main() -> None:
    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for row in map(json.loads, QUERIES.read_text(encoding="utf-8").splitlines()):
        part = "held out" if row["held_out"] else "tuning"
        found, accepted = search(row["query"]), set(row["accept"])
        if accepted:
            right = bool(accepted.intersection(found[:1]))
            outcomes[part, "first"].append(right)
            outcomes[part, f"first: {row['kind']}"].append(right)
            outcomes[part, "top three"].append(bool(accepted.intersection(found[:3])))
        else:
            right = not found
            outcomes[part, "nothing, if unrelated"].append(right)
        if not right and not row["held_out"]:
            print(f"miss: {row['query']!r} gave {found}")
    for (part, measure), results in sorted(outcomes.items()):
        print(f"{part:10}{measure:24}{sum(results):4} of {len(results):<4}{sum(results) / len(results):5.0%}")


if __name__ == "__main__":
    main()
