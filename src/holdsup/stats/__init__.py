"""Single quantities as array functions. They broadcast as in SciPy, and give NaN where a quantity does not exist."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from holdsup.stats.replication.bayes import equality_bf, replication_bf, sceptical_bf
    from holdsup.stats.replication.bayes_log_odds import replication_bf_log_odds, sceptical_bf_log_odds
    from holdsup.stats.replication.bayes_smd import replication_bf_smd, sceptical_bf_smd
    from holdsup.stats.replication.combination import (
        edgington_p,
        edgington_p_from_p,
        meta_analysis_p,
        pooled_estimate,
        two_trials_p,
        two_trials_p_from_p,
    )
    from holdsup.stats.replication.compatibility import (
        prediction_interval,
        q_test_p,
        same_sign_probability,
        small_telescopes,
        small_telescopes_t,
    )
    from holdsup.stats.replication.design import (
        interim_power,
        minimum_relative_effect,
        project_power,
        replication_power,
        replication_size,
    )
    from holdsup.stats.replication.harmonic import harmonic_mean_interval, harmonic_mean_p
    from holdsup.stats.replication.sceptical import (
        box_p,
        golden_level,
        intrinsic_credibility_p,
        intrinsic_credibility_threshold,
        sceptical_log_tail,
        sceptical_nominal_level,
        sceptical_p,
        sceptical_type1_error,
        sceptical_z,
    )
    from holdsup.stats.replication.student import equivalent_z

__all__ = [
    "box_p",
    "edgington_p",
    "edgington_p_from_p",
    "equality_bf",
    "equivalent_z",
    "golden_level",
    "harmonic_mean_interval",
    "harmonic_mean_p",
    "interim_power",
    "intrinsic_credibility_p",
    "intrinsic_credibility_threshold",
    "meta_analysis_p",
    "minimum_relative_effect",
    "pooled_estimate",
    "prediction_interval",
    "project_power",
    "q_test_p",
    "replication_bf",
    "replication_bf_log_odds",
    "replication_bf_smd",
    "replication_power",
    "replication_size",
    "same_sign_probability",
    "sceptical_bf",
    "sceptical_bf_log_odds",
    "sceptical_bf_smd",
    "sceptical_log_tail",
    "sceptical_nominal_level",
    "sceptical_p",
    "sceptical_type1_error",
    "sceptical_z",
    "small_telescopes",
    "small_telescopes_t",
    "two_trials_p",
    "two_trials_p_from_p",
]

# Searched on first use, since every command imports this package and few need these.
_HOMES = (
    "combination",
    "sceptical",
    "bayes",
    "student",
    "design",
    "compatibility",
    "harmonic",
    "bayes_smd",
    "bayes_log_odds",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'holdsup.stats' has no attribute {name!r}")
    modules = (import_module(f"holdsup.stats.replication.{home}") for home in _HOMES)
    globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
