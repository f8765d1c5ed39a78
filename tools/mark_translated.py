"""Records that the translations follow today's English. Run it after bringing them up to date.

python tools/mark_translated.py
"""

import hashlib
import json
from pathlib import Path

ENGLISH = Path(__file__).parent.parent / "content/en"
RECORD = Path(__file__).parent.parent / "tests/data/translated-from.json"


def fingerprints() -> dict[str, str]:
    paths = sorted([*ENGLISH.glob("strings/*"), *ENGLISH.glob("pages/*")])
    return {
        path.relative_to(ENGLISH).as_posix(): hashlib.sha256(path.read_text("utf-8").encode()).hexdigest()[
            :12
        ]
        for path in paths
    }


if __name__ == "__main__":
    RECORD.write_text(json.dumps(fingerprints(), indent=0) + "\n")
