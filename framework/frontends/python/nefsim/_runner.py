"""Steps a built model, and collects its samples as NumPy arrays."""

import threading
import time
from collections.abc import Callable
from typing import Literal

import numpy as np

from nefsim import _core
from nefsim._callbacks import Array
from nefsim._errors import add_error_code

Precision = Literal["single", "double"]

# Target duration of one call into the library. Python handles Ctrl-C only between calls.
BATCH_SECONDS = 0.05
MAX_BATCH_GROWTH = 16


class SampleBuffer:
    """A growable buffer of one probe's samples. Previously returned arrays never change."""

    def __init__(self, empty_samples: Array) -> None:
        self._storage = np.empty_like(empty_samples)
        self._sample_count = 0

    def extend(self, samples: Array) -> None:
        end = self._sample_count + len(samples)
        if end > len(self._storage):
            new_storage = np.empty((max(end, 2 * len(self._storage)), *samples.shape[1:]))
            new_storage[: self._sample_count] = self._storage[: self._sample_count]
            self._storage = new_storage
        self._storage[self._sample_count : end] = samples
        self._sample_count = end

    def clear(self) -> None:
        self._storage, self._sample_count = np.empty_like(self._storage[:0]), 0

    def get_samples(self) -> Array:
        view = self._storage[: self._sample_count]
        view.flags.writeable = False
        return view


class AccessGuard:
    """A non-blocking lock that rejects concurrent calls, and reentrant calls from callbacks."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            message = "the simulator is running; wait until the current call has returned"
            raise add_error_code("invalid_state", _core.Error(message))

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def is_held(self) -> bool:
        return self._lock.locked()


class Runner:
    def __init__(
        self,
        network: _core.Network,
        precision: Precision,
        thread_count: int,
        noise_seed: int | None = None,
        *,
        has_step_callbacks: bool = False,
    ) -> None:
        if precision not in ("single", "double"):
            message = f"precision must be 'single' or 'double', not {precision!r}"
            raise add_error_code("invalid_value", _core.ModelError(message))
        core = _core.Simulation(network, precision == "single", thread_count, noise_seed)
        self._core: _core.Simulation | None = core
        # Callbacks that reacquired the GIL on every step would wait for other threads each time.
        self._run_core_steps = (
            type(core).run_steps_with_gil if has_step_callbacks else type(core).run_steps
        )
        self._batch_size = 1
        self._samples_collected = True
        self.access_guard = AccessGuard()
        self.dt = core.dt
        self.thread_count = thread_count
        self._network = network
        self._step_count = 0
        self.probes = core.list_recording_probes()
        self._buffers = {
            path: SampleBuffer(core.get_samples(probe)) for path, probe, _ in self.probes
        }

    @property
    def closed(self) -> bool:
        return self._core is None

    @property
    def step_count(self) -> int:
        """The number of completed steps. Inside a callback, it excludes the current step."""
        active_step = self._network.get_active_step() if self.access_guard.is_held() else None
        return self._step_count if active_step is None else active_step - 1

    @property
    def core(self) -> _core.Simulation:
        if self._core is None:
            raise add_error_code("invalid_state", _core.Error("the simulator is closed"))
        return self._core

    def step(self) -> None:
        with self.access_guard:
            self._run_batch(1)

    def run_steps(
        self, step_count: int, report_progress: Callable[[int], object] | None = None
    ) -> None:
        """Run `step_count` steps in batches, and call `report_progress` with each batch's size."""
        with self.access_guard:
            while step_count > 0:
                batch_size = min(step_count, self._batch_size)
                start_time = time.perf_counter()
                self._run_batch(batch_size)
                target_size = int(batch_size * BATCH_SECONDS / (time.perf_counter() - start_time))
                self._batch_size = max(1, min(target_size, batch_size * MAX_BATCH_GROWTH))
                step_count -= batch_size
                if report_progress:
                    report_progress(batch_size)

    def get_samples(self, path: str) -> Array:
        with self.access_guard:
            self._collect_samples()
            return self._buffers[path].get_samples()

    def clear_probes(self) -> None:
        with self.access_guard:
            self._clear_samples()

    def reset(self, noise_seed: int | None = None) -> None:
        with self.access_guard:
            self.core.reseed(noise_seed)
            self._step_count = 0
            self._clear_samples()

    def close(self) -> None:
        """Free the engine and its threads. The samples remain available."""
        with self.access_guard:
            self._collect_samples()
            self._core = None

    def _run_batch(self, step_count: int) -> None:
        core = self.core
        self._samples_collected = False
        try:
            self._run_core_steps(core, step_count)
        finally:
            self._step_count = core.step_count

    def _collect_samples(self) -> None:
        """Move samples to the buffers. Not called during a run, since Ctrl-C could interrupt it."""
        if not self._samples_collected:
            for path, probe, _ in self.probes:
                self._buffers[path].extend(self.core.get_samples(probe))
            self.core.clear_probes()
            self._samples_collected = True

    def _clear_samples(self) -> None:
        if self._core is not None:
            self._core.clear_probes()
        for buffer in self._buffers.values():
            buffer.clear()
