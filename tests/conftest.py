import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    if not os.environ.get("STETHO_SAMPLES"):
        pytest.skip("set STETHO_SAMPLES to a folder of real recordings; docs/architecture.md says which")
    return Path(os.environ["STETHO_SAMPLES"]).resolve()
