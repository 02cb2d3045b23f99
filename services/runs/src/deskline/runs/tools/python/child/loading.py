"""Imports a tool module, and notes which of the files beside it that took."""

import linecache
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from deskline.contracts.text import clean
from deskline.runs.tools.python.child.function import Function, describe
from deskline.runs.tools.python.messages import Load, Loaded, Stamp, stamp_of
from deskline.tools.declaration import declaration_of


class _DeclarationError(Exception):
    def __init__(self, function: Callable[..., Any], problem: str) -> None:
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        code = getattr(function, "__code__", None)
        self.place = code and f"{code.co_filename}, line {code.co_firstlineno}"
        super().__init__(problem)


class _OwnFiles:
    """Finds the modules in the user's folder, and reads each once."""

    def __init__(self, folder: Path, files: dict[str, bytes]) -> None:
        self._folder = folder
        self.files = files
        self.stamps: dict[str, Stamp] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            origin = Path(spec.origin)
            if origin == self._folder.joinpath(*name.split(".")).with_suffix(".py") or (
                origin == self._folder.joinpath(*name.split("."), "__init__.py")
            ):
                spec.loader = _Loader(name, spec.origin, self)
        return spec

    def read(self, path: str) -> bytes:
        if path not in self.files:
            self.stamps[path] = stamp_of(path)  # first, so that no edit goes unnoticed
            self.files[path] = Path(path).read_bytes()
        return self.files[path]


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, own: _OwnFiles) -> None:
        super().__init__(name, path)
        self._own = own

    def get_code(self, fullname: str) -> CodeType:
        # Never from a .pyc, which misses an edit of the same size in the same second.
        source = self._own.read(self.path)
        code = compile(source, self.path, "exec", dont_inherit=True)
        lines = [f"{line}\n" for line in decode_source(source).split("\n")]
        linecache.cache[self.path] = len(source), None, lines, self.path
        return code


def load(request: Load) -> tuple[dict[str, Function], Loaded]:
    path = Path(request.path)
    own = _OwnFiles(path.parent, request.files)
    try:
        os.environ.update(request.environment)
        functions = _functions(_import(path, own))
    except BaseException as error:  # noqa: BLE001
        return {}, Loaded([], {}, own.stamps, clean(_problem(error, request.path, own)))
    return functions, Loaded([f.spec for f in functions.values()], own.files, own.stamps)


def _import(path: Path, own: _OwnFiles) -> ModuleType:
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), own)
    name = f"{path.stem}_" if path.stem in sys.modules else path.stem
    loader = _Loader(name, str(path), own)
    spec = spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def _functions(module: ModuleType) -> dict[str, Function]:
    functions: dict[str, Function] = {}
    for value in {id(value): value for value in vars(module).values()}.values():
        if declared := declaration_of(value):
            if declared.name in functions:
                raise _DeclarationError(value, f"two tools are named {declared.name}")
            try:
                functions[declared.name] = Function(value, declared)
            except Exception as error:  # noqa: BLE001
                reason = describe(error).splitlines()[0]
                raise _DeclarationError(value, f"{declared.name}: {reason}") from None
    return functions


def _problem(error: BaseException, path: str, own: _OwnFiles) -> str:
    if isinstance(error, _DeclarationError):
        return f"{error.place or path}: {error}"
    if isinstance(error, SyntaxError) and error.filename in own.files and error.lineno:
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own.files]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else path
    return f"{place}: {describe(error)}"
