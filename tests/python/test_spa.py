"""A nengo-spa model runs unchanged, and produces the same answers as under Nengo."""

import nefsim
import nengo
import nengo_spa as spa
import numpy as np
import pytest

DIMENSIONS = 32
PHASE_SECONDS = 0.25
# Maps each cue to the pointer bound to it in the scene, and to that pointer's associated output.
QUESTIONS = {"CIRCLE": ("RED", "STOP"), "SQUARE": ("GREEN", "GO")}


def make_model():
    """Return a model that queries a scene in two phases, and selects IDLE in a third."""
    vocab = spa.Vocabulary(DIMENSIONS, pointer_gen=np.random.RandomState(0))
    vocab.populate("RED; GREEN; STOP; GO; ASK; REST; IDLE; CIRCLE.unitary(); SQUARE.unitary()")
    cues = [*QUESTIONS, "0"]
    with spa.Network(seed=1) as model:
        cue_in = spa.Transcode(lambda t: cues[min(int(t / PHASE_SECONDS), 2)], output_vocab=vocab)
        task_in = spa.Transcode(
            lambda t: "ASK" if t < 2 * PHASE_SECONDS else "REST", output_vocab=vocab
        )
        scene, cue, task, motor = (spa.State(vocab) for _ in range(4))
        memory = spa.ThresholdingAssocMem(0.4, vocab, mapping=dict(QUESTIONS.values()))
        spa.sym("RED * CIRCLE + GREEN * SQUARE") >> scene
        cue_in >> cue
        task_in >> task
        scene * ~cue >> memory
        with spa.ActionSelection():
            spa.ifmax(spa.dot(task, spa.sym.ASK), memory >> motor)
            spa.ifmax(spa.dot(task, spa.sym.REST), spa.sym.IDLE >> motor)
        probe = nengo.Probe(motor.output, synapse=0.03, sample_every=PHASE_SECONDS)
    return model, probe, vocab


@pytest.mark.parametrize("simulator", [nengo.Simulator, nefsim.Simulator], ids=["nengo", "nefsim"])
def test_questions_about_a_scene_are_answered(simulator):
    model, probe, vocab = make_model()
    with simulator(model, progress_bar=False) as sim:
        sim.run(3 * PHASE_SECONDS)
    similarities = spa.similarity(sim.data[probe], vocab)
    assert [list(vocab)[best] for best in similarities.argmax(axis=1)] == ["STOP", "GO", "IDLE"]
    assert np.all(similarities.max(axis=1) > 0.6)
