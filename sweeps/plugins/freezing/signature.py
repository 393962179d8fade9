"""What a sweep must know of a user's solver or problem, read from its name, docstring and signature."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ....solvers.parameters import PerQueen
from ...errors import BadInput
from .keywords import Keywords, read_keywords
from .names import objection

DEFAULT_BUDGET = {"max_iterations": 1_000_000, "max_evaluations": 1_000_000}
FROZEN_DATA = (
    "it names data that is frozen with the code. To sweep over files, let it name their folder, and choose among them "
    "with a keyword of type str"
)


@dataclass(frozen=True, kw_only=True)
class Description(Keywords):
    """What there is to say of any function of the user's."""

    name: str
    source: str
    version: str = ""


@dataclass(frozen=True, kw_only=True)
class SolverDescription(Description):
    iteration: str
    default_budget: Mapping[str, int | PerQueen]
    compiled: bool = False
    deterministic: bool = False
    """Whether its author declared that every seed gives the same run."""


@dataclass(frozen=True, kw_only=True)
class ProblemDescription(Description):
    paths: Mapping[str, Path]
    """By keyword, the data files and folders that it declares."""


def is_compiled(solver: object) -> bool:
    """Whether it runs whole batches itself, as the `Solver` protocol has it."""
    return all(hasattr(solver, name) for name in ("parameters", "prepare", "run"))


def _function_of(subject: Any) -> Any:
    """The function that holds a callable's signature."""
    while isinstance(subject := inspect.unwrap(subject), partial):
        subject = subject.func
    return subject if inspect.isroutine(subject) or not callable(subject) else inspect.unwrap(type(subject).__call__)


def name_of(subject: Any, alias: str = "") -> str:
    """A lambda, closure or partial goes by `alias`, the variable that holds it in its module."""
    if is_compiled(subject):
        return subject.name
    if alias and "<" in getattr(subject, "__qualname__", "<"):
        return alias.rpartition(".")[2]
    while isinstance(subject, partial) and not hasattr(subject, "__name__"):
        subject = subject.func
    return getattr(subject, "__name__", type(subject).__name__).strip("<>")


def place_of(subject: object) -> str:
    code = getattr(_function_of(subject), "__code__", None)
    return f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""


def describe_solver(solver: Any, alias: str = "") -> SolverDescription:
    with _blaming(solver, alias):
        if is_compiled(solver):
            description = describe_compiled(solver)
            _check_names(description, getattr(solver, "metrics", ()))
            return description
        declared = any(getattr(one, "deterministic", False) is True for one in (solver, _function_of(solver)))
        return SolverDescription(
            **vars(_describe_function(solver, alias, "solver", first_argument="search")),
            iteration="a call of search.step()",
            default_budget=DEFAULT_BUDGET,
            deterministic=declared,
        )


def describe_compiled(solver: Any) -> SolverDescription:
    return SolverDescription(
        name=solver.name,
        source=solver.source,
        version=solver.version,
        parameters=tuple(solver.parameters),
        iteration=solver.iteration,
        default_budget=dict(solver.default_budget),
        compiled=True,
        deterministic=getattr(solver, "deterministic", False),
    )


def describe_problem(problem: Any, alias: str = "") -> ProblemDescription:
    with _blaming(problem, alias):
        description = _describe_function(problem, alias, "problem", first_argument="n")
    code = getattr(_function_of(problem), "__code__", None)
    # A notebook's cell is no file, and there a path is relative to the working folder.
    folder = Path(code.co_filename).parent if code and Path(code.co_filename).is_file() else Path()
    paths = {
        name: (folder / Path(argument.default).expanduser()).resolve()
        for name, argument in inspect.signature(problem).parameters.items()
        if name in description.unsweepable and _is_path(argument)
    }
    unsweepable = {**description.unsweepable, **dict.fromkeys(paths, FROZEN_DATA)}
    return ProblemDescription(**vars(replace(description, unsweepable=unsweepable)), paths=paths)


def _is_path(argument: inspect.Parameter) -> bool:
    if isinstance(argument.default, str):
        return argument.annotation in (Path, "Path", "pathlib.Path")
    return isinstance(argument.default, Path)


@contextmanager
def _blaming(subject: object, alias: str) -> Iterator[None]:
    """Begin any complaint with the function's name and place."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{name_of(subject, alias)}{place_of(subject)}: {error}") from None


def _describe_function(subject: Any, alias: str, role: str, first_argument: str) -> Description:
    function, name = _function_of(subject), name_of(subject, alias)
    form = f"def {name}({first_argument}, ...)"
    if not callable(subject):
        raise BadInput(f"a {role} is a function, as in {form}, and this is of type {type(subject).__name__}")
    if inspect.isclass(subject):
        raise BadInput("this is a class; give a function, or an instance that can be called")
    lazy = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
    if any(check(function) for check in lazy):
        raise BadInput(f"a {role} is a plain function, with no yield or async")
    try:
        arguments = list(inspect.signature(subject).parameters.values())
    except ValueError as error:
        raise BadInput(str(error)) from None
    if not arguments or arguments[0].kind in (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.VAR_KEYWORD):
        raise BadInput(f"a {role} takes `{first_argument}` as its first argument, as in {form}")
    keywords = read_keywords(arguments[1:], getattr(function, "__globals__", {}))
    _check_names(keywords)
    summary = (getattr(function, "__doc__", None) or "").strip().partition("\n")[0] or "your own function"
    return Description(**vars(keywords), name=name, source=summary)


def _check_names(keywords: Keywords, metrics: Sequence[str] = ()) -> None:
    parameters = [parameter.name for parameter in keywords.parameters]
    reasons = [objection("parameter", parameter) for parameter in parameters]
    reasons += [objection("metric", metric, parameters) for metric in metrics]
    if any(reasons):
        raise BadInput(next(filter(None, reasons)))
