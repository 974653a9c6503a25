"""The solvers that nefsim adds to Nengo's."""

from typing import Any, NoReturn

from nengo.exceptions import BuildError
from nengo.params import NumberParam
from nengo.solvers import Solver

from nefsim._errors import add_error_code


class Geometric(Solver):  # type: ignore[misc]
    """Regularized least squares from integrals over the ball, without evaluation points.

    `weights` and `reg` are as for `nengo.solvers.LstsqL2`. `tolerance` bounds the error of the
    integrals, as a fraction of the regularization. It requires `nefsim.Simulator`.
    """

    reg = NumberParam("reg", low=0)
    tolerance = NumberParam("tolerance", low=0, low_open=True)

    def __init__(self, weights: bool = False, reg: float = 0.1, tolerance: float = 1e-3) -> None:
        super().__init__(weights=weights)
        self.reg = reg
        self.tolerance = tolerance

    def __call__(self, *activities_and_targets: Any, rng: Any = None) -> NoReturn:
        message = "Geometric requires tuning curves, not sampled activities; use nefsim.Simulator"
        raise add_error_code("unsupported", BuildError(message))
