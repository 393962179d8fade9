"""A user's crossover, mutation or selection, and the built-in solver that has it among its choices."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import solvers
from ...solvers.contract import Batch, BatchResult, Instance, Solver, Traits
from ...solvers.parameters import Budget, Parameter, Value
from ...solvers.problems.genetic import GeneticSolver
from ...solvers.problems.user_cost import is_jitted
from ...solvers.problems.user_operator import ARGUMENTS
from ..errors import BadInput
from ..planning.grammar import Given
from ..planning.operators import OperatorLoader, OwnOperator, entries, is_own, operators_in
from .freezing.program import Program
from .freezing.signature import Description, SolverDescription, describe_compiled, name_of, place_of
from .freezing.snapshot import clash
from .in_worker.solver_calls import OperatorKey
from .loading import load_code, version_of
from .solver import SupervisedSolver, own_problem

OPERATOR_VERSION = 1
"""Goes up whenever the way in which operators are called or seeded changes the results for a seed."""
VERSION_DIGITS = 8


@dataclass(frozen=True, kw_only=True)
class OperatorDescription(Description):
    compiled: bool


@dataclass(frozen=True)
class FrozenOperator:
    program: Program
    compiled: bool


def describe_operator(role: str, operator: Any, alias: str = "") -> OperatorDescription:
    name, arguments = name_of(operator, alias), ARGUMENTS[role]
    try:
        inspect.signature(operator).bind(*arguments)
    except (TypeError, ValueError):
        form = f"def {name}({', '.join(arguments)})"
        raise BadInput(f"{name}{place_of(operator)} cannot be called as a {role}, which is written {form}") from None
    return OperatorDescription(name=name, source="", parameters=(), compiled=is_jitted(operator))


def load_operator(role: str, reference: object, base: Path, place: str) -> OwnOperator:
    try:
        program, description = load_code(reference, base, partial(describe_operator, role))
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
    version = version_of(OPERATOR_VERSION, program.digest())[:VERSION_DIGITS]
    return OwnOperator(role, f"{description.name}@{version}", FrozenOperator(program, description.compiled))


@dataclass(frozen=True, kw_only=True)
class SolverWithOperators(SolverDescription):
    """A built-in solver. Only its configurations that have some of a user's code run in a worker."""

    operators: Mapping[str, OwnOperator] = field(repr=False)
    """All that it can run, by `role=value`."""
    offered: Sequence[OwnOperator] = field(repr=False)
    """Those that are among its choices."""

    @classmethod
    def of(cls, solver: Solver, operators: Mapping[str, OwnOperator], offered: Sequence[OwnOperator]) -> Solver:
        description = replace(describe_compiled(solver), parameters=_with_choices(solver.parameters, offered))
        return cls(**vars(description), operators=operators, offered=offered)

    def parameters_for(self, instance: Instance | None) -> tuple[Parameter, ...]:
        return _with_choices(self._built_in.parameters_for(instance), self.offered)

    def objection(self, instance: Instance | None, params: Mapping[str, Value]) -> str | None:
        solver = self.for_values(params, instance)
        if isinstance(solver, SupervisedSolver) and (reason := clash([p.snapshot for p in solver.programs(instance)])):
            raise BadInput(reason)
        return self._built_in.objection(instance, self._without_own(params, instance))

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget, instance: Instance | None = None) -> Traits:
        traits = self._built_in.traits(n, self._without_own(params, instance), budget, instance)
        return replace(traits, compiled=all(one.code.compiled for one in self._own(params)))

    def prepare(self, n: int, params: Mapping[str, Value], instance: Instance | None = None) -> None:
        self.for_values(params, instance).prepare(n, params, instance)

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        return self.for_values(batch.params, batch.instance).run(batch, live)

    def for_values(self, params: Mapping[str, Value], instance: Instance | None) -> Solver:
        """What runs this configuration."""
        own = self._own(params)
        if not own and not own_problem(instance):
            return self._built_in
        keys: Any = {one.role: {one.value: OperatorKey(one.code.program.key)} for one in own}
        description = replace(describe_compiled(self._built_in), literals=keys)
        programs, jitted = [one.code.program for one in own], any(one.code.compiled for one in own)
        return SupervisedSolver(**vars(description), program=None, operators=programs, jitted_operator=jitted)

    @property
    def _built_in(self) -> GeneticSolver:
        solver = solvers.get(self.name)
        assert isinstance(solver, GeneticSolver)
        return solver

    def _own(self, params: Mapping[str, Value]) -> list[OwnOperator]:
        return [one for one in self.operators.values() if params.get(one.role) == one.value]

    def _without_own(self, params: Mapping[str, Value], instance: Instance | None) -> Mapping[str, Value]:
        return self._built_in.with_default_operators(instance, params, [one.role for one in self._own(params)])


def _with_choices(parameters: Sequence[Parameter], operators: Sequence[OwnOperator]) -> tuple[Parameter, ...]:
    return tuple(
        replace(p, choices=p.choices + tuple(one.value for one in operators if one.role == p.name)) for p in parameters
    )


def operators_lacking(solver: Solver, params: Mapping[str, Value]) -> list[str]:
    """The users' operators in a stored configuration that this solver cannot run."""
    at_hand = solver.operators if isinstance(solver, SolverWithOperators) else {}
    return [operator for operator in operators_in(solver.name, params) if operator not in at_hand]


def solvers_with_operators(settings: Sequence[str] | Mapping[str, Any]) -> list[Solver]:
    """The built-in solvers that can run the operators named, as in `crossover=ops.py:edge` or `{"crossover": edge}`."""
    pairs = settings.items() if isinstance(settings, Mapping) else [one.partition("=")[::2] for one in settings]
    operators = {}
    for key, named in pairs:
        role, place = key.rpartition(".")[2].strip(), f"--set {key}"
        if role not in ARGUMENTS or not named:
            raise BadInput(f"{place}: name a {' or a '.join(ARGUMENTS)}, as in crossover=ops.py:edge")
        for entry in entries(Given(named, place), Parameter(role, str, None)):
            if is_own(entry):
                operator = load_operator(role, entry, Path(), place)
                operators[str(operator)] = operator
    takers = [solver for solver in map(solvers.get, solvers.NAMES) if isinstance(solver, GeneticSolver)]
    return [SolverWithOperators.of(solver, operators, ()) for solver in takers] if operators else []


OWN_OPERATORS = OperatorLoader(load_operator, SolverWithOperators.of)
