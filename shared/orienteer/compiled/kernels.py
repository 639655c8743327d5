"""A kernel as Python calls it, and as other kernels do.

Left to itself, numba optimises every function and turns it into machine code, and then does both again inside
each of its callers, and theirs. Here a callee stays a piece of LLVM's code, and only the whole is optimised.
"""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, update_wrapper
from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core import cgutils, compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import AbstractTemplate
from numba.extending import intrinsic, lower_builtin

from orienteer.compiled.cache import KernelCache, fingerprint

Kinds = tuple[Any, ...]
"""Numba's types of some arguments."""

_DEFAULTS = {"_nrt": False, "fastmath": False, "forceinline": False, "error_model": "numpy"}
"""All are stated, or a callee would inherit those of whichever caller came first."""


class Kernel:
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        fingerprint(function)  # now, while the modules that it imports come before it
        self.py_func, self._options = function, _DEFAULTS | options | {"no_cfunc_wrapper": True}
        self._pieces: dict[Kinds, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    def load(self, kinds: Kinds) -> Any:
        """Numba's record of the machine code for these types, which is compiled if need be."""
        if kinds not in self.dispatcher.overloads:
            self.dispatcher.compile(kinds)
        return self.dispatcher.overloads[kinds]

    def __reduce__(self) -> str:
        return self.py_func.__qualname__

    @cached_property
    def dispatcher(self) -> Any:
        """What compiles or loads the machine code for each list of types."""
        options = self._options | {"nopython": True, "nogil": True, "forceinline": False}
        with global_compiler_lock:
            return _Dispatcher(self.py_func, options)

    @cached_property
    def _numba_type_(self) -> Any:
        """How another kernel sees this one."""

        def resolve(template: Any, kinds: Kinds, named: Any) -> Any:
            return self._piece(kinds).signature

        @lower_builtin(self, types.VarArg(types.Any))
        def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            piece = self._piece(signature.args)
            context.add_linking_libs([piece.library])
            return context.call_internal(builder, piece.fndesc, signature, values)

        return types.Function(type("Calls", (AbstractTemplate,), {"key": self, "generic": resolve}))

    def _piece(self, kinds: Kinds) -> Any:
        kinds = tuple(map(types.unliteral, kinds))  # or it would be compiled again for every constant
        if kinds not in self._pieces:
            flags: Any = compiler.Flags()
            target = cpu_target.target_context
            cpu_target.options.parse_as_flags(flags, self._options | {"no_cpython_wrapper": True})
            flags.no_compile = True
            library = _Piece(target.codegen(), self.py_func.__qualname__)
            self._pieces[kinds] = compiler.compile_extra(
                cpu_target.typing_context, target, self.py_func, kinds, None, flags, {}, library
            )
        return self._pieces[kinds]


class _Piece(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:  # LLVM may then drop unused arguments and checks
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _WholeCompiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _Whole(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()


class _Dispatcher(CPUDispatcher):
    _cache: Any
    targetctx: Any

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_WholeCompiler)
        self._cache = KernelCache(function)

    def is_cached(self, kinds: Kinds) -> bool:
        return kinds in self.overloads or bool(self._cache.holds(kinds, self.targetctx))

    def compile(self, kinds: Any) -> Any:
        self.compile_if_missing(kinds, wait=True)
        return super().compile(kinds)

    def compile_if_missing(self, kinds: Kinds, wait: bool) -> None:
        """Only one process does so. Any other waits for it, or else raises TimeoutError."""
        if self.is_cached(kinds):
            return
        from filelock import FileLock  # slow to import

        announce()
        with (
            FileLock(f"{self._cache.cache_path}/{self.py_func.__name__}.lock", blocking=wait),
            _no_collecting(),
        ):
            super().compile(kinds)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Compiling makes so many objects that looking for cycles among them would add an eighth to its time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@cache
def announce() -> None:
    logging.getLogger(__package__).warning(
        "Compiling kernels. This happens once, and takes 10 to 40 seconds."
    )


def native(generator: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels to call that is written in LLVM's instructions."""
    return intrinsic(generator)


def address_of(function: Any, kinds: Kinds) -> int:
    """Where `call_at` finds a kernel that gives a float. A caller by name would compile its own copy."""
    compiled = function.load(kinds)
    assert compiled.signature.return_type == numba.float64
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@native
def call_at(typing_context: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel at this address. The arguments must be of the types that `address_of` was given."""
    kinds = tuple(map(types.unliteral, arguments))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = builder.inttoptr(
            values[0], context.call_conv.get_function_type(numba.float64, kinds).as_pointer()
        )
        passed = cgutils.unpack_tuple(builder, values[1])
        return context.call_conv.call_function(builder, callee, numba.float64, kinds, passed)[1]

    return numba.float64(address, arguments), generate
