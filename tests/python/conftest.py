import nengo
import pytest


@pytest.fixture(autouse=True, scope="session")
def disable_nengo_cache_and_progress() -> None:
    nengo.rc["decoder_cache"]["enabled"] = "False"
    nengo.rc["progress"]["progress_bar"] = "False"
