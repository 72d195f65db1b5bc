"""An engine's binding in small: values, errors and callbacks, through ctypes alone.

engine.py LIBRARY saves in the current folder.
"""

import json
import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, byref, sizeof, string_at
from ctypes import c_char_p, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path

OK, INVALID = 0, 5
WAIT_FOREVER = -1
Handle = c_void_p
Out = POINTER(Handle)
Update = CFUNCTYPE(c_int32, c_void_p, Out, Out)
Done = CFUNCTYPE(None, c_void_p, Handle, Handle)


class Span(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class ContextOptions(Structure):
    _fields_ = [
        ("size", c_uint32),
        ("flags", c_uint32),
        ("manifest_text", c_char_p),
        ("plugins", c_void_p),
    ]


ks = CDLL(sys.argv[1])
for name, (result, *arguments) in {
    "ks_context_open": (c_int32, c_char_p, POINTER(ContextOptions), Out, Out),
    "ks_context_close": (c_int32, Handle, Out),
    "ks_slot_open": (c_int32, Handle, c_char_p, c_void_p, Out, Out),
    "ks_slot_value": (Handle, Handle),
    "ks_slot_set": (c_int32, Handle, c_char_p, Handle, Out),
    "ks_slot_update": (c_int32, Handle, Update, c_void_p, Out),
    "ks_slot_update_async": (c_int32, Handle, Update, Done, c_void_p, Out),
    "ks_slot_flush": (c_int32, Handle, c_int32, Out),
    "ks_value_new_text": (Handle, c_char_p),
    "ks_value_get": (Handle, Handle, c_char_p),
    "ks_value_span": (Span, Handle),
    "ks_value_get_i64": (c_int64, Handle, c_char_p, c_int64),
    "ks_value_set_i64": (c_int32, Out, c_char_p, c_int64, Out),
    "ks_error_set": (c_int32, Out, c_int32, c_char_p, c_char_p),
    "ks_error_message": (c_char_p, Handle),
    "ks_error_free": (None, Handle),
}.items():
    getattr(ks, name).restype = result
    getattr(ks, name).argtypes = arguments


def earn(user, value, err):
    gold = ks.ks_value_get_i64(value[0], b"/gold", 0)
    return ks.ks_value_set_i64(value, b"/gold", gold + 10, err)


def refuse(user, value, err):
    return ks.ks_error_set(err, INVALID, None, b"the shop is shut")


manifest = json.dumps(
    {
        "stores": {"disk": {"plugin": "file", "root": "saves"}},
        "slots": {"progress": {"store": "disk", "codec": "json"}},
    }
)
Path("keepsake.json").write_text(manifest, encoding="utf-8")
options = ContextOptions(size=sizeof(ContextOptions), manifest_text=manifest.encode())
context, slot, error = Handle(), Handle(), Handle()
assert ks.ks_context_open(b"keepsake.json", byref(options), byref(context), None) == OK
assert ks.ks_slot_open(context, b"progress", None, byref(slot), None) == OK

assert ks.ks_slot_set(slot, b"/name", ks.ks_value_new_text("Zoë".encode()), None) == OK
span = ks.ks_value_span(ks.ks_value_get(ks.ks_slot_value(slot), b"/name"))
assert string_at(span.data, span.size).decode() == "Zoë"

assert ks.ks_slot_update(slot, Update(refuse), None, byref(error)) == INVALID
assert b"the shop is shut" in ks.ks_error_message(error)
ks.ks_error_free(error)

failures: list[int | None] = []
update, done = Update(earn), Done(lambda user, slot, error: failures.append(error))
for _ in range(3):
    assert ks.ks_slot_update_async(slot, update, done, None, None) == OK
assert ks.ks_slot_flush(slot, WAIT_FOREVER, None) == OK
assert failures == [None] * 3
assert ks.ks_context_close(context, None) == OK
