"""Protobuf classes from a table, so that there is no generated code to match a protobuf release."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pb2, message_factory


def message_class(file_name: str, messages: Mapping[str, Mapping[int, tuple[str, str]]], root: str) -> Any:
    """`messages` gives each one's fields, as number: (name, type). A type that ends in `*` is repeated."""
    Field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name=f"yuloh/{file_name}.proto", package="yuloh")
    for message_name, fields in messages.items():
        message = file.message_type.add(name=message_name)
        for number, (name, declared) in fields.items():
            type = declared.removesuffix("*")
            label = Field.LABEL_OPTIONAL if type == declared else Field.LABEL_REPEATED
            field = message.field.add(name=name, number=number, label=label)
            if type in messages:
                field.type, field.type_name = Field.TYPE_MESSAGE, f".yuloh.{type}"
            else:
                field.type = getattr(Field, f"TYPE_{type.upper()}")
    return message_factory.GetMessages([file])[f"yuloh.{root}"]
