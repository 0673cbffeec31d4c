"""schemathesis makes requests from the OpenAPI document, and checks the answers against it."""

import os
import subprocess
import sys
from pathlib import Path

from commands import EXAMPLES
from duoyi_server import serving

from duoyi.search import Index

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance"
EXAMPLES_A_CALL = os.environ.get("DUOYI_TEST_FUZZ", "10")


def test_no_request_fails_the_server_or_departs_from_the_schema(tmp_path):
    with Index(tmp_path / "index") as index:
        index.index(EXAMPLES)
    with serving(tmp_path / "index", "--writable", token="a-token") as url:
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
            *("--checks", f"{CHECKS},response_schema_conformance", "--phases", "examples,fuzzing"),
            *("--seed", "0", "--max-examples", EXAMPLES_A_CALL, "--suppress-health-check", "all"),
            *("--header", "Authorization: Bearer a-token"),
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
