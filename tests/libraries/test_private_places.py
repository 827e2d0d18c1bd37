"""Presets declare `scratch`, so the user's home and settings must not lead them to anything of the user's."""

import pytest


@pytest.mark.parametrize(
    ("subject", "check"),
    [
        pytest.param("chroma:embedded", "vectors.best-first", marks=pytest.mark.stores),
        pytest.param("crewai", "memory.no-crash", marks=pytest.mark.agents),
    ],
)
@pytest.mark.nightly
def test_a_preset_keeps_out_of_the_home_folder_and_ignores_the_users_server(offline, tmp_path_factory, subject, check):
    home = tmp_path_factory.mktemp("home")
    offline.write(".env", "CHROMA_API_IMPL=users.Server\n")
    env = {"HOME": str(home), "CHROMA_API_IMPL": "users.Server"}
    ran = offline.quick("--subject", subject, "-k", check, env=env)
    assert ran.status == 0, ran.out + ran.err
    assert list(home.iterdir()) == []
