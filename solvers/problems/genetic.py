"""`GeneticSolver`: a general solver that takes a user's function in the place of a built-in operator."""

import ctypes
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import Batch, BatchResult, Instance
from ..native import Cells, Kernel, kernel
from ..native.primitives import call_cost
from ..operators.callbacks import OPERATOR_FAILED
from ..runtime.compiled import Params, as_numbers
from ..runtime.launch import BoundSearch
from ..runtime.run import Run
from .general import GeneralSolver
from .user_cost import is_jitted
from .user_operator import CROSSOVER, MUTATION, UserOperator


class SeededSearch(NamedTuple):
    """A solver's kernel and buffers, and a C function that seeds its operators' generator."""

    search: Kernel
    buffers: Any
    seed_generator: int
    unused: Cells


@kernel
def seeded_search(run: Run, params: Params, seeded: SeededSearch) -> None:
    call_cost(seeded.seed_generator, seeded.unused, run.seed)
    seeded.search(run, params, seeded.buffers)


@dataclass(frozen=True, kw_only=True)
class GeneticSolver(GeneralSolver):
    """A function that is a parameter's value reaches `allocate` and `search` as an `OperatorCallback`."""

    roles: tuple[str, ...] = (CROSSOVER, MUTATION)
    """The parameters that take a function."""
    seed_others: Callable[[int, int], None] = lambda seed, n: None
    """Called before each run that has a user's operator, to seed any other generators that it might draw from."""

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        result = super().run(batch, live)
        if result.failure and OPERATOR_FAILED in result.failure.error:
            # Compiled code cannot pass an exception on, so the run is repeated with its operators called from Python.
            wrapped = {role: partial(batch.params[role]) for role in self.roles if is_jitted(batch.params[role])}  # pyright: ignore[reportArgumentType]
            again = batch._replace(params={**batch.params, **wrapped}, seeds=np.array([result.failure.seed]))
            result.failure = super().run(again, live).failure or result.failure
        return result

    def with_default_operators(
        self, instance: Instance | None, params: Mapping[str, Any], roles: Container[str]
    ) -> dict[str, Any]:
        """The values with a built-in operator in each of these roles. Budgets and objections are the same for both."""
        return {**params, **{p.name: p.default for p in self.parameters_for(instance) if p.name in roles}}

    def _bind(self, n: int, params: Mapping[str, Any], instance: Instance | None) -> BoundSearch:
        functions = {role: params[role] for role in self.roles if callable(params[role])}
        if not functions:
            return super()._bind(n, params, instance)
        params = self.with_default_operators(instance, params, functions)
        self._check(n, params, instance)
        landscape, rng = self._landscape(n, params, instance), np.random.default_rng(0)
        operators = {
            role: UserOperator(role, one, landscape, params["population"], rng) for role, one in functions.items()
        }
        numbers = as_numbers(self._parameters_on(landscape), params)
        bound = self._bind_to(landscape, numbers._replace(**{role: one.callback for role, one in operators.items()}))

        @ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_int64)
        def seed_generator(unused: int, seed: int) -> float:
            rng.bit_generator.state = np.random.PCG64(seed).state
            self.seed_others(seed, n)
            return 0

        def explain(raised: BaseException) -> BaseException:
            if raised.args != (OPERATOR_FAILED,):
                return landscape.explain(raised)
            return next(filter(None, (one.fault() for one in operators.values())), raised)

        address = ctypes.cast(seed_generator, ctypes.c_void_p).value or 0
        return bound._replace(
            search=seeded_search,
            buffers=SeededSearch(bound.search, bound.buffers, address, np.zeros(1, np.int64)),
            boards=lambda seeded: bound.boards(seeded.buffers),
            explain=explain,
            callbacks=(seed_generator, operators),
        )
