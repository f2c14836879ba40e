"""Changes to the fields of files that hold data. Lengths and checksums are mended, to get past the parser."""

import gzip
import hashlib
import json
import pickletools
import re
import struct
import tarfile

from tests.fuzz import damage

_GLOBALS = (
    "builtins bytearray,builtins bytes,builtins list,builtins range,builtins set,builtins str,builtins int,"
    "builtins tuple,builtins eval,builtins dict,builtins slice,collections deque,collections Counter,"
    "numpy ndarray,numpy dtype,numpy.core.multiarray scalar,numpy.core.numeric _frombuffer,os getcwd"
)
_DTYPES = "O V0 S0 U99999999 f2 c16 M8 b1 O8 V99999999999 (9999,9999)f8 T"
# Pop, duplicate, mark, None, tuples, list, dict, set, call, set state, append, set item, new object.
_OPCODES = b"02(N\x85\x86t]}\x8fRbas\x81"


def _pickled_integer(number):
    return b"\x8a\x08" + number.to_bytes(8, "little", signed=True)


def _pickled_name(chance):
    return b"c" + chance.choice(_GLOBALS.split(",")).replace(" ", "\n").encode() + b"\n"


def _pickled_call(chance, depth):
    inner = _pickled_call(chance, depth - 1) if depth else _pickled_integer(damage.integer(chance, 3))
    return _pickled_name(chance) + inner + b"\x85R"


def pickle(chance, data):
    ops = [*pickletools.genops(data)]
    ends = [start for _, _, start in ops[1:]] + [len(data)]
    kept = [(op, arg, data[start:end]) for (op, arg, start), end in zip(ops, ends, strict=True)]
    kept = [entry for entry in kept if entry[0].name != "FRAME"]
    parts = [part for _, _, part in kept]
    candidates = [at for at, (op, arg, _) in enumerate(kept) if arg is not None and "PUT" not in op.name]
    for _ in range(chance.choice([1, 1, 2])):
        how = chance.randrange(10)
        op, arg, _ = kept[at := chance.choice(candidates) if how < 7 else chance.randrange(len(kept))]
        if how == 0:
            parts[at] = _pickled_call(chance, chance.randrange(3))
        elif how == 7:
            parts[at] = chance.choice([b"", chance.choice(parts)])
        elif how > 7:
            parts[at] += bytes(chance.choices(_OPCODES, k=chance.randint(1, 2))) * chance.choice([1, 1, 70])
        elif op.name == "GLOBAL":
            parts[at] = _pickled_name(chance)
        elif "GET" in op.name:
            parts[at] = b"h" + bytes([chance.randrange(min(arg + 2, 256))])
        elif isinstance(arg, int):
            parts[at] = _pickled_integer(damage.integer(chance, arg))
        elif isinstance(arg, bytes):
            parts[at] = (
                chance.choice([b"\x8e", b"\x96"]) + _pickled_integer(damage.integer(chance, len(arg)))[2:]
            )
            parts[at] += arg
        else:
            text = chance.choice([*_DTYPES.split(), damage.like(chance, "")]).encode()
            parts[at] = b"\x8c" + bytes([len(text)]) + text
    return b"".join(parts)


def safetensors(chance, data):
    (length,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + length])
    if chance.random() < 0.4:
        chance.choice([*header.values()])["dtype"] = chance.choice(["I32", "U32", "F16", "BOOL", "F4", "C64"])
    else:
        damage.json_tree(chance, header)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data[8 + length :]


def manifest(chance, data):
    head = json.loads(data)
    damage.json_tree(chance, head["contents"])
    head["sha256"] = hashlib.sha256(json.dumps(head["contents"]).encode()).hexdigest()
    return json.dumps(head).encode()


def records(chance, data):
    """Most of a params file is elements, so aim at a record's header."""
    at = chance.choice([match.start() for match in re.finditer(rb"\0{16}[^\0]\0{3}\x08", data)] or [0])
    return data[:at] + damage.raw(chance, data[at : at + 32]) + data[at + 32 :]


def tar(chance, data):
    at = chance.choice([match.start() - 257 for match in re.finditer(b"ustar", data)])
    member, how = tarfile.TarInfo.frombuf(data[at : at + 512], "utf-8", "strict"), chance.randrange(5)
    if how == 0:
        member.name = chance.choice(["", ".", "model", "../x", "/x", "a/" * 900, "a" * 300, "model/m.json/x"])
    elif how == 1:
        member.type = bytes([chance.choice(b"0123567LKSxg")])
    elif how == 2:
        key = chance.choice(["size", "GNU.sparse.size", "GNU.sparse.realsize", "GNU.sparse.major", "path"])
        member.pax_headers = {
            "GNU.sparse.map": "0,1",
            key: chance.choice([str(damage.integer(chance, 1)), "\0"]),
        }
        return data[:at] + member.tobuf(tarfile.PAX_FORMAT) + data[at + 512 :]
    if how > 2 or chance.random() < 0.3:
        member.size = chance.choice([damage.integer(chance, member.size), -512])
    return data[:at] + member.tobuf(tarfile.GNU_FORMAT) + data[at + 512 :]


def tar_gz(chance, data):
    return gzip.compress(tar(chance, gzip.decompress(data)), 1, mtime=0)


def zip_(chance, data):
    at = chance.choice([match.start() for match in re.finditer(rb"PK(\x01\x02|\x03\x04|\x05\x06)", data)])
    at += 2 * chance.randrange(2, 23)
    return data[:at] + struct.pack("<H", chance.choice([0, 1, 12, 14, 64, 99, 2048, 65535])) + data[at + 2 :]


def text(chance, data):
    lines, how = data.splitlines(keepends=True), chance.randrange(4)
    at = chance.randrange(len(lines))
    if how < 2:
        lines[at] = re.sub(rb"\d+", str(damage.integer(chance, 2)).encode(), lines[at])
    else:
        lines[at] = b"" if how == 2 else lines[at] + chance.choice(lines) * chance.choice([1, 1, 2000])
    return b"".join(lines)
