"""The compose file, as Compose itself reads it. No container is run."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "docker"


def configured(**environment):
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(command[0]) or subprocess.run([*command, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    arguments = ["-f", FOLDER / "compose.yaml", "--profile", "commands", "config", "--format", "json"]
    return subprocess.run([*command, *arguments], env=os.environ | environment, capture_output=True, text=True)


def test_there_is_no_default_password():
    outcome = configured()
    assert outcome.returncode and "set NEO4J_PASSWORD" in outcome.stderr


def test_ports_are_on_loopback_and_data_outlive_the_containers():
    services = json.loads(configured(NEO4J_PASSWORD="long enough", MODA_FOLDER="/study").stdout)["services"]
    server, commands = services["neo4j"], services["moda"]
    assert [port["host_ip"] for port in server["ports"]] == ["127.0.0.1"] * 2 and "ports" not in commands
    assert "/data" in {each["target"] for each in server["volumes"] if each["type"] == "volume"}
    assert (
        commands["depends_on"]["neo4j"]["condition"] == "service_healthy" and "gds" in server["healthcheck"]["test"][1]
    )
    assert (
        commands["user"] == "1000:1000" and Path(commands["build"]["context"], commands["build"]["dockerfile"]).exists()
    )
