"""Lets a kernel take many arrays and numbers as one pointer.

Numba passes a tuple as all its parts: seven or more for each array, at every call. Hundreds of arguments make
slow calls, and code that takes LLVM far longer to optimise.
"""

import struct
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, dataclass_transform

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

_WORD = ir.IntType(64)


@dataclass_transform(frozen_default=True, eq_default=False)
class Record:
    """A frozen dataclass whose fields kernels can read: integers, floats, C-ordered arrays and records.

    Kernels may write into the arrays, but must not return them.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)

    @property
    def _numba_type_(self) -> Any:
        return self._packed[0]

    @cached_property
    def _address(self) -> int:
        return _start(self._packed[1])

    @cached_property
    def _packed(self) -> tuple[Any, Any]:
        """Its type, and its words: one for each field, and after an array's start its shape."""
        words: list[int] = []
        layout: list[Any] = []
        for name in self.__dataclass_fields__:  # type: ignore[attr-defined]
            value = getattr(self, name)
            if isinstance(value, np.ndarray):
                assert value.flags.c_contiguous, name
                words += (_start(value), *value.shape)
                layout.append((value.dtype, value.ndim))
            elif isinstance(value, Record):
                words.append(value._address)
                layout.append(value._numba_type_)
            else:
                words += struct.unpack("q", struct.pack("d" if isinstance(value, float) else "q", value))
                layout.append(numba.float64 if isinstance(value, float) else numba.int64)
        kind: Any = type(self)
        return _type_of(kind, tuple(layout)), np.array(words, np.int64)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has other addresses."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def _start(array: Any) -> int:
    return int(array.ctypes.data)


@cache
def _type_of(kind: Any, layout: tuple[Any, ...]) -> Any:
    parts = (
        types.Array(numba.from_dtype(part[0]), part[1], "C") if isinstance(part, tuple) else part
        for part in layout
    )
    return RecordType(kind.__name__, tuple(zip(kind.__dataclass_fields__, parts, strict=True)))


class RecordType(types.Type):
    def __init__(self, name: str, fields: tuple[tuple[str, Any], ...]) -> None:
        self.fields, self._hash = fields, sum(map(ord, name))
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.name, self.fields

    def __hash__(self) -> int:
        return self._hash

    def find(self, wanted: str) -> tuple[Any, int] | None:
        """A field's type, and its first word."""
        word = 0
        for name, kind in self.fields:
            if name == wanted:
                return kind, word
            word += 1 + getattr(kind, "ndim", 0)
        return None


@register_model(RecordType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@unbox(RecordType)
def _unbox(kind: Any, record: Any, unboxing: Any) -> Any:
    address = unboxing.pyapi.object_getattr_string(record, "_address")
    pointer = unboxing.pyapi.long_as_voidptr(address)
    unboxing.pyapi.decref(address)
    return NativeValue(unboxing.builder.bitcast(pointer, _WORD.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:  # type: ignore[override]
        found = record.find(name)
        return found and found[0]


@lower_getattr_generic(RecordType)
def _read_field(context: Any, builder: Any, record: Any, words: Any, name: str) -> Any:
    kind, first = record.find(name)

    def read(offset: int, part: Any) -> Any:
        value = builder.load(builder.bitcast(builder.gep(words, [_WORD(first + offset)]), part.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so loops can keep it at hand
        return value

    if not isinstance(kind, types.Array):
        return read(0, context.get_value_type(kind))
    element, array = context.get_data_type(kind.dtype), context.make_array(kind)(context, builder)
    shape = [read(1 + axis, _WORD) for axis in range(kind.ndim)]
    start, strides = read(0, element.as_pointer()), [_WORD(context.get_abi_sizeof(element))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    context.populate_array(
        array, data=start, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()
