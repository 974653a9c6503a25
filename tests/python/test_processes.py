"""Tests of forks, threads and interpreter exit."""

import subprocess
import sys
import textwrap

import pytest

PREAMBLE = """
import os, signal, threading, time
import nefsim, nengo, numpy as np

def make_simulator(output=0.5, function=None):
    with nengo.Network(seed=0) as net:
        node = nengo.Node(output)
        for _ in range(4):
            ensemble = nengo.Ensemble(300, 1)
            nengo.Connection(node, ensemble)
            connection = nengo.Connection(ensemble, ensemble, function=function)
        probe = nengo.Probe(ensemble)
    return nefsim.Simulator(net, threads=3, progress_bar=False), probe, connection
"""


def run_script(source):
    command = [sys.executable, "-c", PREAMBLE + textwrap.dedent(source)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


def test_forked_child_continues_and_closes_an_inherited_simulator():
    run_script("""
        sim, probe, _ = make_simulator()
        idle_sim, _, _ = make_simulator()
        sim.run(0.2)
        if (child := os.fork()) == 0:
            signal.alarm(200)
        new_sim, new_probe, _ = make_simulator()
        idle_sim.close()
        new_sim.run(0.4)
        sim.run(0.2)
        new_sim.close()
        sim.close()
        np.testing.assert_array_equal(sim.data[probe], new_sim.data[new_probe])
        assert child == 0 or os.waitpid(child, 0)[1] == 0
    """)


@pytest.mark.parametrize(
    "statement",
    [
        "sim.run_steps(3)",
        "python_sim.run_steps(1000)",
        "sleeping_sim.run_steps(1000)",
        "make_simulator(function=lambda x: time.sleep(1e-5) or x)",
    ],
)
def test_exit_status_is_zero_while_a_daemon_thread_simulates(statement):
    run_script(f"""
        sim = make_simulator()[0]
        python_sim = make_simulator(lambda t: sum(range(1000)) * 0.0)[0]
        sleeping_sim = make_simulator(lambda t: time.sleep(1e-3) or t)[0]
        started = threading.Event()

        def run_forever():
            while True:
                started.set()
                {statement}

        class SlowFinalizer:
            # Releases the GIL during finalization, so that the daemon thread tries to acquire it.
            def __del__(self, sleep=time.sleep):
                sleep(0.3)

        import sys, types
        sys.modules["finalizer"] = types.ModuleType("finalizer")
        sys.modules["finalizer"].finalizer = SlowFinalizer()
        threading.Thread(target=run_forever, daemon=True).start()
        started.wait()
        time.sleep(0.1)
    """)


def test_closed_simulators_and_their_data_hold_no_threads():
    run_script("""
        def count_threads():
            return len(os.listdir("/proc/self/task"))

        signal.alarm(200)
        np.ones((300, 300)) @ np.ones((300, 300))  # Starts the BLAS threads.
        initial_count = count_threads()
        sim, _, connection = make_simulator()
        sim.run(0.1)
        assert count_threads() > initial_count
        sim.close()
        assert sim.data[connection].solver_info["rmses"].shape == (1,)
        while count_threads() > initial_count:  # A joined thread may briefly remain listed.
            time.sleep(0.01)
    """)
