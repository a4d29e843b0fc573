import pytest


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("CUEMU_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CUEMU_OPTIONS", raising=False)
