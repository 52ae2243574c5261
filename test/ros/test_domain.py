import os

from slip_control.ros.domain import clear_broken_ports


def test_only_an_abandoned_empty_port_of_the_domain_is_cleared(tmp_path):
    files = {
        "fastrtps_port24667": (b"", 60),
        "fastrtps_port24667_el": (b"", 60),
        "fastrtps_port24665": (b"in use", 60),
        "fastrtps_port24663": (b"", -60),
        "fastrtps_port24417": (b"", 60),
    }
    for name, (content, age_s) in files.items():
        (path := tmp_path / name).write_bytes(content)
        os.utime(path, (path.stat().st_mtime - age_s,) * 2)
    clear_broken_ports(69, tmp_path)
    assert set(files) - {path.name for path in tmp_path.iterdir()} == {"fastrtps_port24667"}
