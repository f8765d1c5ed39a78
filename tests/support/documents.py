"""JSON objects as people lay them out: any spacing, any spelling, duplicate keys."""

import json

from hypothesis import strategies as st

NAMES = st.sampled_from(["env", "model", "a", "é", '":,{'])
PATHS = st.lists(NAMES, min_size=1, max_size=3).map(tuple)

_SPACE = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    "])
_SCALARS = st.sampled_from(
    [
        "null",
        "true",
        "-0",
        "1.50",
        "1E+400",
        '""',
        '"opus"',
        '"\\u006fpus"',
        '"}, \\"a\\": {"',
        '"\\\\"',
        '"\\ud83d"',
    ]
)


def _spaced(texts):
    return st.tuples(_SPACE, texts, _SPACE).map("".join)


def _enclosed(opening, items, closing):
    bodies = st.lists(items, min_size=1, max_size=4).map(",".join) | _SPACE
    return bodies.map(lambda body: opening + body + closing)


def _objects(values):
    keys = st.builds(json.dumps, NAMES, ensure_ascii=st.booleans())
    return _enclosed("{", st.tuples(_spaced(keys), _spaced(values)).map(":".join), "}")


_VALUES = st.recursive(
    _SCALARS, lambda values: _objects(values) | _enclosed("[", _spaced(values), "]"), max_leaves=5
)
DOCUMENTS = _spaced(_objects(_VALUES))
