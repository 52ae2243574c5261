import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_installed_wheel_holds_and_finds_its_files(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    litter = shutil.ignore_patterns(".*", "*.egg-info", "build", "install", "log", "results")
    shutil.copytree(ROOT, source, ignore=litter)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)

    share = site / "share" / "slip_control"
    for path in [*source.glob("config/*/*"), *source.glob("urdf/*")]:
        assert (share / path.relative_to(source)).exists()
    assert (site / "slip_control" / "reports" / "page.html").is_file()
    code = "from slip_control.resources import share_directory; print(share_directory())"
    env = os.environ | {"PYTHONPATH": str(site)}
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env, text=True)
    assert Path(found.strip()) == share.resolve()
