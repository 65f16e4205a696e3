"""The text of commands: words, SNBT, NBT paths and ranges. Anything that is not known to be valid raises."""

import re

import numpy as np

TOKEN = re.compile(r'"[^"\\]*"|[\w.+-]+|\S')
NUMBER = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))([fdb]?)")


class Float(float):
    """A 32-bit NBT float, as opposed to a double."""

    def __new__(cls, value):
        return super().__new__(cls, np.float32(value))


def words(line):
    """Splits at the spaces outside brackets and quotes."""
    found, depth = [""], 0
    for piece in re.findall(r'"[^"]*"|[ \[\]{}]|[^" \[\]{}]+', line):
        depth += (piece in "[{") - (piece in "]}")
        if piece == " " and depth == 0:
            found.append("")
        else:
            found[-1] += piece
    assert depth == 0 and all(found), line
    return found


def parse_snbt(text):
    """Compounds are dicts, lists are lists and int arrays are tuples."""
    tokens = TOKEN.findall(text)[::-1]

    def until(closer, item):
        items = []
        while tokens[-1] != closer:
            items.append(item())
            assert tokens[-1] == closer or tokens.pop() == ",", text
        tokens.pop()
        return items

    def entry():
        key = tokens.pop().strip('"')
        assert tokens.pop() == ":", text
        return key, value()

    def value():
        token = tokens.pop()
        if token == "{":
            return dict(until("}", entry))
        if token == "[" and tokens[-2:] == [";", "I"]:
            del tokens[-2:]
            return tuple(until("]", value))
        if token == "[":
            items = until("]", value)
            assert len({type(item) for item in items}) <= 1, f"a list of mixed types in {text}"
            return items
        if number := NUMBER.fullmatch(token):
            kind = Float if number[2] == "f" else float if number[2] == "d" or "." in token else int
            return kind(number[1])
        assert token.startswith('"'), f"a bare word in {text}"
        return token[1:-1]

    result = value()
    assert not tokens, text
    return result


def macro_text(value):
    """What `$(key)` becomes. The game drops a number's suffix, its `.0` and its leading zero."""
    if isinstance(value, tuple):
        return f"[I;{','.join(map(str, value))}]"
    if isinstance(value, float):
        return re.sub(r"^(-?)0\.", r"\1.", f"{value:.15f}".rstrip("0").rstrip("."))
    return str(value)


def find(root, path, create=False):
    """The (container, key) of everything that an NBT path matches."""
    places = [({"": root}, "")]
    for step in re.findall(r"\[\{.*?\}\]|\[\d+\]|\w+", path):
        for container, key in places:
            if create and isinstance(container, dict):
                container.setdefault(key, {})
        values = [container[key] for container, key in places if isinstance(container, list) or key in container]
        if step.startswith("[{"):
            wanted = parse_snbt(step[1:-1]).items()
            places = [(items, i) for items in values for i, item in enumerate(items) if wanted <= item.items()]
        else:
            places = [(value, int(step[1:-1]) if step.startswith("[") else step) for value in values]
    return places


def in_range(value, text):
    low, dots, high = text.partition("..")
    return float(low or "-inf") <= value <= float((high or "inf") if dots else low)
