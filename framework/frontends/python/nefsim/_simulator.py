"""A drop-in replacement for `nengo.Simulator`."""

import contextlib
import operator
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from nengo.exceptions import (
    BuildError,
    ReadonlyError,
    SimulationError,
    SimulatorClosed,
    ValidationError,
)
from nengo.utils.progress import Progress, to_progressbar

from nefsim import _core
from nefsim._callbacks import Array, ProcessCallback, RowCallback
from nefsim._data import SimulationData
from nefsim._description import CoreModel, ModelDescription
from nefsim._errors import add_error_code, convert_error
from nefsim._runner import Precision, Runner
from nefsim._translate import describe_network, draw_random_seed


class InvalidModelError(BuildError, ValidationError):  # type: ignore[misc]
    """Derives from both classes, since Nengo raises either for an invalid model."""

    def __init__(self, message: str) -> None:
        ValidationError.__init__(self, message, attr="")

    def __str__(self) -> str:
        return str(self.args[0])


@contextlib.contextmanager
def translate_errors(error_type: type[Exception]) -> Iterator[None]:
    """Re-raise library errors as `error_type`. Other exceptions from callbacks propagate."""
    try:
        yield
    except _core.Error as error:
        raise convert_error(error, error_type) from None


@contextlib.contextmanager
def show_progress(progress_bar: Any, step_count: int) -> Iterator[Callable[[int], None] | None]:
    """Yield a function that advances the progress bar, or None if `progress_bar` is false."""
    if not progress_bar:
        yield None
        return
    bar = to_progressbar(progress_bar)
    progress = Progress("Simulating", "Simulation", step_count)

    def advance_progress(count: int) -> None:
        progress.step(count)
        bar.update(progress)

    try:
        with progress:
            yield advance_progress
    finally:
        bar.update(progress)
        bar.close()


def has_step_callbacks(description: ModelDescription) -> bool:
    return any(
        isinstance(item.entry.get("output"), RowCallback)
        or isinstance(item.entry.get("noise"), ProcessCallback)
        or (isinstance(item.entry.get("function"), RowCallback) and "solver" not in item.entry)
        for item in description.items.values()
    )


class Simulator:
    """Builds and runs a Nengo network, as `nengo.Simulator` does.

    `seed` determines run-time noise; `network.seed` determines built parameters. `optimize` has no
    effect on results, here or in Nengo. `precision` is that of neurons and large fixed matrices;
    "single" applies only where it is accurate. `threads=0` uses every available processor; results
    do not depend on it.
    """

    def __init__(
        self,
        network: Any,
        dt: float = 0.001,
        seed: int | None = None,
        model: None = None,
        progress_bar: Any = True,
        optimize: bool = True,
        *,
        precision: Precision = "single",
        threads: int = 0,
    ) -> None:
        if model is not None or network is None:
            message = "nefsim cannot run a nengo.builder.Model; pass a network, and model=None"
            raise add_error_code("unsupported", BuildError(message))
        self.progress_bar = progress_bar
        self.optimize = optimize
        # The default seed produces the same noise as the exported model file.
        self._default_seed = None if network.seed is None else int(network.seed) + 1
        self.seed = int(seed if seed is not None else self._default_seed or draw_random_seed())
        with translate_errors(InvalidModelError):
            core_model = CoreModel(describe_network(network, float(dt)))
            has_callbacks = has_step_callbacks(core_model.description)
            noise_seed = self._get_noise_seed(self.seed)
            runner = Runner(
                core_model.network, precision, threads, noise_seed, has_step_callbacks=has_callbacks
            )
        self.data: Mapping[Any, Any] = SimulationData(network, core_model, runner)
        self._core_model = core_model
        self._runner = runner

    def __enter__(self) -> Self:
        self._require_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_runner") and not self.closed:
            message = "Simulator was deallocated while open; call close(), or use a with block"
            warnings.warn(message, ResourceWarning, stacklevel=1)

    @property
    def closed(self) -> bool:
        return self._runner.closed

    @property
    def dt(self) -> float:
        return self._runner.dt

    @dt.setter
    def dt(self, _: float) -> None:
        raise add_error_code("unsupported", ReadonlyError(attr="dt", obj=self))

    @property
    def n_steps(self) -> int:
        return self._runner.step_count

    @property
    def time(self) -> float:
        return self.n_steps * self.dt

    def run(self, time_in_seconds: float, progress_bar: Any = None) -> None:
        """Advance by `time_in_seconds`, rounded to the nearest integer number of steps."""
        self._require_open()
        try:
            steps = self._runner.core.convert_to_steps(float(time_in_seconds))
        except _core.ModelError as error:
            raise convert_error(error, ValidationError, attr="time_in_seconds", obj=self) from None
        if steps == 0:
            message = f"time_in_seconds = {time_in_seconds} rounds to 0 steps of dt = {self.dt}"
            warnings.warn(message, stacklevel=2)
        self.run_steps(steps, progress_bar)

    def run_steps(self, steps: int, progress_bar: Any = None) -> None:
        self._require_open()
        if (steps := operator.index(steps)) < 0:
            error = ValidationError(f"must be at least 0, not {steps}", attr="steps", obj=self)
            raise add_error_code("invalid_value", error)
        if steps > 0:
            selected_bar = self.progress_bar if progress_bar is None else progress_bar
            with (
                translate_errors(SimulationError),
                show_progress(selected_bar, steps) as advance_progress,
            ):
                self._runner.run_steps(steps, advance_progress)

    def step(self) -> None:
        self._require_open()
        try:  # `translate_errors` would take longer than a small model's step.
            self._runner.step()
        except _core.Error as error:
            raise convert_error(error, SimulationError) from None

    def reset(self, seed: int | None = None) -> None:
        """Reset the time to 0, and discard learned parameters and probe samples."""
        self._require_open()
        seed = self.seed if seed is None else int(seed)
        with translate_errors(SimulationError):
            self._runner.reset(self._get_noise_seed(seed))
        self.seed = seed

    def clear_probes(self) -> None:
        with translate_errors(SimulationError):
            self._runner.clear_probes()

    def close(self) -> None:
        """Free the engine. `data` remains available."""
        with translate_errors(SimulationError):
            self._runner.close()

    def trange(self, dt: float | None = None, sample_every: float | None = None) -> Array:
        """Return the sample times of a probe with `sample_every`. `dt` is a deprecated alias."""
        if dt is not None:
            if sample_every is not None:
                error = ValidationError("cannot be combined with sample_every", attr="dt", obj=self)
                raise add_error_code("conflict", error)
            warnings.warn("dt is deprecated; use sample_every", DeprecationWarning, stacklevel=2)
        period = sample_every if dt is None else dt
        return _core.compute_sample_times(self.n_steps, self.dt, period).copy()

    def _get_noise_seed(self, seed: int) -> int | None:
        return None if seed == self._default_seed else seed

    def _require_open(self) -> None:
        if self.closed:
            message = "the simulator is closed; create a new Simulator"
            raise add_error_code("invalid_state", SimulatorClosed(message))
