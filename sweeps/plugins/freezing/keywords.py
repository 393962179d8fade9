"""The keyword parameters of a user's function, read from its signature as parameters that a sweep can set."""

import inspect
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from ....solvers.parameters import Parameter, PerQueen, Value
from ...errors import BadInput

KINDS = (bool, int, float, str)
EMPTY: Any = inspect.Parameter.empty


@dataclass(frozen=True, kw_only=True)
class Keywords:
    parameters: tuple[Parameter, ...]
    literals: Mapping[str, Mapping[Value, Value]] = field(default_factory=dict)
    """A sweep's choices are text: these are the values that each `Literal` parameter's choices stand for."""
    hints: Mapping[str, str] = field(default_factory=dict)
    """By parameter, a sentence to add when a value of it is refused."""
    unsweepable: Mapping[str, str] = field(default_factory=dict)
    """The function's keywords that a sweep cannot set, each with the reason."""

    def arguments(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters as the function takes them: each choice of a `Literal` as its value, not as text."""
        return {name: self.literals.get(name, {}).get(value, value) for name, value in params.items()}


def read_keywords(arguments: Sequence[inspect.Parameter], function_globals: Mapping[str, Any]) -> Keywords:
    """The globals are needed for annotations that are written as text."""
    namespace = {**vars(typing), **function_globals}
    parameters, literals, hints, unsweepable = [], {}, {}, {}
    for argument in arguments:
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            continue
        if found := _parameter(argument, namespace):
            parameter, literals[argument.name] = found
            parameters.append(parameter)
            if parameter.kind is int and argument.annotation in (EMPTY, Any):
                hints[argument.name] = (
                    "Its default makes it a whole number; for fractions, annotate it as float: "
                    f"`{argument.name}: {'float | None' if parameter.optional else 'float'}`."
                )
        elif argument.default is EMPTY:
            raise BadInput(
                f"the parameter {argument.name!r} needs a default, "
                "or to be a keyword annotated as int, float, bool, str or a Literal"
            )
        else:
            unsweepable[argument.name] = _why_unsweepable(argument)
    return Keywords(parameters=tuple(parameters), literals=literals, hints=hints, unsweepable=unsweepable)


def _why_unsweepable(argument: inspect.Parameter) -> str:
    if argument.kind is argument.POSITIONAL_ONLY:
        return "it is positional-only, and a sweep sets keywords"
    kind = type(argument.default) if argument.annotation is EMPTY else argument.annotation
    shown = kind if isinstance(kind, str) else inspect.formatannotation(kind)
    return f"its type, {shown}, cannot be swept; only int, float, bool, str and Literal can"


def _parameter(argument: inspect.Parameter, namespace: dict[str, Any]) -> tuple[Parameter, dict[Value, Value]] | None:
    """The parameter, with the values that its choices stand for; None for an argument that a sweep cannot set."""
    default: Any = argument.default
    default = default.item() if isinstance(default, np.generic) else default
    required = default is EMPTY
    if argument.kind is argument.POSITIONAL_ONLY or not (required or type(default) in (*KINDS, NoneType, PerQueen)):
        return None
    annotation = argument.annotation
    if annotation in (EMPTY, Any):
        annotation = int if default is None or isinstance(default, PerQueen) else type(default)
    members, notes = _unpack(annotation, namespace, argument.name)
    optional = default is None or None in members
    members = [member for member in members if member is not None]
    parameter = Parameter(argument.name, str, None if required else default, optional=optional, required=required)
    literals: dict[Value, Value] = {}
    if members and all(type(member) in KINDS for member in members):
        literals = {str(member): member for member in members}
        fits = default in members
        shown = None if parameter.default is None else str(default)
        parameter = replace(parameter, default=shown, choices=tuple(map(str, members)))
    elif set(members) == {int, float} or (len(set(members)) == 1 and members[0] in KINDS):
        kind: Any = float if float in members else members[0]
        fits = _is_of(kind, default)
        parameter = replace(parameter, kind=kind)
        if fits and not isinstance(default, PerQueen):
            parameter = replace(parameter, default=kind(default))
    else:
        return None
    if not (fits or required or default is None):
        raise BadInput(f"the default of {argument.name!r}, {default!r}, does not fit its annotation")
    return _annotated(parameter, notes), literals


def _is_of(kind: type, value: Any) -> bool:
    """Whether the value is of that kind, or stands for one, as 1e4 does for an int."""
    if isinstance(value, PerQueen):
        return kind in (int, float)
    if kind is str or not isinstance(value, int | float):
        return type(value) is kind
    return kind is float or (value % 1 == 0 and kind(value) == value)


def _unpack(annotation: Any, namespace: dict[str, Any], name: str) -> tuple[list[Any], list[Any]]:
    """The types and literal values that an annotation allows, and the notes that `Annotated` adds."""
    if isinstance(annotation, str | typing.ForwardRef):
        text = annotation if isinstance(annotation, str) else annotation.__forward_arg__
        try:
            return _unpack(eval(text, namespace), namespace, name)
        except Exception as error:
            raise BadInput(f"the annotation of {name!r}, {text}, cannot be read: {error}") from None
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        members, notes = _unpack(inner[0], namespace, name)
        return members, [*notes, *inner[1:]]
    if origin in (Union, UnionType):
        options = [_unpack(option, namespace, name) for option in inner]
        return [m for members, _ in options for m in members], [note for _, notes in options for note in notes]
    return list(inner) if origin is Literal else [None if annotation is NoneType else annotation], []


def _annotated(parameter: Parameter, notes: list[Any]) -> Parameter:
    """In `Annotated`, a pair is the least and the greatest value, and text is help."""
    for note in notes:
        match note:
            case str():
                parameter = replace(parameter, help=note)
            case (int() | float() | None as low, int() | float() | None as high):
                parameter = replace(parameter, low=low, high=high)
    return parameter
