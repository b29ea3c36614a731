"""Writes theirs/CODEC.avro with Apache's implementation, or checks that ours.avro has the same rows."""

import datetime
import decimal
import json
import os
import sys

import avro.datafile
import avro.io
import avro.schema

ITEM = {"type": "record", "name": "Item", "fields": [{"name": "k", "type": "int"}, {"name": "note", "type": ["string", "null"]}]}

# These come back as they were written.
KEPT = {
    "id": "long",
    "flag": ["null", "boolean"],
    "ratio": "float",
    "shop": "string",
    "data": "bytes",
    "price": {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2},
    "day": {"type": "int", "logicalType": "date"},
    "ts": {"type": "long", "logicalType": "timestamp-millis"},
    "items": {"type": "array", "items": ITEM},
}
ONLY_READ = {
    "color": {"type": "enum", "name": "Color", "symbols": ["red", "green", "blue"]},
    "code": {"type": "fixed", "name": "Code", "size": 5, "logicalType": "decimal", "precision": 9, "scale": 3},
    "clock": {"type": "long", "logicalType": "time-micros"},
    "counts": {"type": "map", "values": "long"},
    "either": ["long", "string"],
    "chain": {"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}]},
}


def row(i):
    return {
        "id": i,
        "flag": None if i % 3 == 0 else i % 2 == 0,
        "ratio": i / 4,
        "shop": f"é{i}",
        "data": bytes([i % 256, 255]),
        "price": decimal.Decimal(i**6 - 562).scaleb(-2),
        "day": datetime.date(1969, 12, 30) + datetime.timedelta(days=i),
        "ts": datetime.datetime(1969, 12, 31, 23, 59, 59, tzinfo=datetime.timezone.utc) + datetime.timedelta(milliseconds=i),
        "items": [{"k": k, "note": "x" if k else None} for k in range(i % 4)],
        "color": ["red", "green", "blue"][i % 3],
        "code": decimal.Decimal(-i).scaleb(-3),
        "clock": datetime.time(10, 0, 0, i),
        "counts": {"a": i},
        "either": i if i % 2 else "two",
        "chain": {"next": {"next": None}},
    }


ROWS = [row(i) for i in range(1000)]


def write():
    fields = [{"name": name, "type": t} for name, t in {**KEPT, **ONLY_READ}.items()]
    schema = avro.schema.parse(json.dumps({"type": "record", "name": "Order", "fields": fields}))
    os.mkdir("theirs")
    for codec in ["null", "deflate", "snappy", "zstandard", "bzip2"]:
        with avro.datafile.DataFileWriter(open(f"theirs/{codec}.avro", "wb"), avro.io.DatumWriter(), schema, codec) as writer:
            for each in ROWS:
                writer.append(each)


def check():
    with avro.datafile.DataFileReader(open("ours.avro", "rb"), avro.io.DatumReader()) as reader:
        found = list(reader)
    for got, want in zip(found, ROWS):
        if got != {name: want[name] for name in KEPT}:
            sys.exit(f"got {got}, want {want}")
    print(len(found), "rows agree")


{"write": write, "check": check}[sys.argv[1]]()
