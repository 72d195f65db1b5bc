"""unpack.py SAVE JSON: read packed CBOR as docs/plugins/cbor.md says, and compare it with JSON."""

import json
import struct
import sys

import cbor2


def split(items, width):
    return [items[at:at + width] for at in range(0, len(items), width)]


def named(form, *parts):
    if form == "keepsake/records":
        return [dict(zip(parts[0], row)) for row in zip(*parts[0].values())]
    if form == "keepsake/rows" and isinstance(parts[0], int):
        return split(parts[1], parts[0])
    if form == "keepsake/rows":
        return [parts[1][start:end] for start, end in zip([0] + parts[0], parts[0])]
    if form == "keepsake/names":
        names = {number: name for name, number in reversed(parts[1].items())}
        return [names.get(number, number) for number in parts[0]]
    assert form == "keepsake/texts"
    return [text.split(b"\0")[0].decode() for text in split(parts[1], parts[0])]


def typed(tag, data):
    code = ("-fd" if tag & 16 else "bhiq" if tag & 8 else "BHIQ")[tag & 3]
    return [number for number, in struct.iter_unpack(("<" if tag & 4 else ">") + code, data)]


def unpack(item):
    if isinstance(item, dict):
        return {key: unpack(member) for key, member in item.items()}
    if isinstance(item, list):
        return [unpack(element) for element in item]
    if not isinstance(item, cbor2.CBORTag):
        return item
    content = unpack(item.value)
    if item.tag == 27:
        return named(*content)
    if item.tag != 40:
        return typed(item.tag, content)
    lengths, items = content
    for length in reversed(lengths[1:]):
        items = split(items, length)
    return items


def same(ours, theirs):
    if isinstance(ours, dict):
        return list(ours) == list(theirs) and same(list(ours.values()), list(theirs.values()))
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(ours, float) and ours != theirs:
        return struct.unpack("f", struct.pack("f", theirs)) == (ours,)
    return ours == theirs


with open(sys.argv[1], "rb") as save, open(sys.argv[2], encoding="utf-8") as text:
    sys.exit(0 if same(unpack(cbor2.load(save)), json.load(text)) else "the saves differ")
