"""Optuna's TPE and irace. Each function makes one search on the given effort, and returns its winning setting."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import optuna
from tuning_spaces import Range

FIRST_SEED = 10**9
SEEDS_A_TRIAL = 10
UNSOLVED_PENALTY = 10


def by_optuna(runner, effort, seed):
    """Ten seeds a trial, the same for all trials. After three, a trial that is worse than the median is pruned.

    TPE samples each parameter by itself, which did better here than its multivariate form.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler, pruner = optuna.samplers.TPESampler(seed=seed, multivariate=False), optuna.pruners.MedianPruner()
    study, stop = optuna.create_study(sampler=sampler, pruner=pruner), runner.spent + effort
    seeds = FIRST_SEED + 1000 * seed + np.arange(SEEDS_A_TRIAL)
    settings = []

    def objective(trial):
        setting = _suggest(trial, runner.case)
        settings.append(setting)
        early = runner.run(setting, seeds[:3])
        trial.report(_score(runner, early), 0)
        if trial.should_prune():
            raise optuna.TrialPruned
        return _score(runner, map(np.concatenate, zip(early, runner.run(setting, seeds[3:]), strict=True)))

    while runner.spent < stop:
        study.optimize(objective, n_trials=1)
    return settings[study.best_trial.number]


def _suggest(trial, case):
    setting = {}
    for name, values in case.space.items():
        if name == "tournament" and setting.get("selection", "tournament") != "tournament":
            continue
        if not isinstance(values, Range):
            setting[name] = trial.suggest_categorical(name, values)
        else:
            suggest = trial.suggest_int if values.whole else trial.suggest_float
            setting[name] = suggest(name, values.low, values.high, log=values.log)
    if case.solver == "steady-ga":  # repaired, so that no trial is lost and the ranges stay fixed
        setting["tournament"] = min(setting["tournament"], setting["population"])
    return setting


def _score(runner, runs):
    """Log ERT. A trial that solved nothing is told how close it came."""
    evaluations, solved, costs = runs
    if not runner.has_target:
        return costs.mean()
    if solved.any():
        return np.log(evaluations.sum() / solved.sum())
    return np.log(UNSOLVED_PENALTY * SEEDS_A_TRIAL * runner.case.budget * (1 + costs.mean()))


@contextmanager
def irace():
    """One process of R serves all the searches. It asks for each run on its standard output."""
    script = Path(__file__).with_name("tuning_irace.R")
    with subprocess.Popen(["Rscript", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as r:

        def send(*words):
            print(*words, sep="\t", file=r.stdin, flush=True)

        def search(runner, effort, seed):
            case = runner.case
            send(seed + 1, effort, case.budget, int(runner.has_target), *_parameter_lines(case))
            for line in r.stdout:
                kind, *words = line.split()
                if kind == "WINNER":
                    return _setting(case, words)
                if kind == "RUN":
                    run_seed, bound, *values = words
                    runs = runner.run(_setting(case, values), [FIRST_SEED + int(run_seed)], int(bound))
                    spent = int(runs.evaluations[0])
                    if runner.has_target:  # irace takes a run that reaches its bound for an unsolved one
                        spent = min(spent, int(bound))
                    send(spent if runner.has_target else runs.best_cost[0], spent)
            raise SystemExit("irace has ended early")

        yield search
        r.stdin.close()


def _parameter_lines(case):
    for name, values in case.space.items():
        if isinstance(values, Range):
            kind = ("i" if values.whole else "r") + (",log" if values.log else "")
            domain = f"{values.low:f}, {values.high:f}"
        else:
            kind, domain = "c", json.dumps(values)[1:-1]
        condition = ' | selection == "tournament"' if name == "tournament" and "selection" in case.space else ""
        yield f'{name} "" {kind} ({domain}){condition}'
    if case.solver == "steady-ga":
        yield from ("[forbidden]", "tournament > population")
    yield from ("[global]", "digits = 8")


def _setting(case, words):
    setting = {}
    for (name, values), word in zip(case.space.items(), words, strict=True):
        if word != "NA":
            setting[name] = word if not isinstance(values, Range) else type(values.low)(float(word))
    return setting
