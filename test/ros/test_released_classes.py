"""Without rclpy, test/released can only read these modules. Here they are imported."""

import pytest
from released import surface

MODULES = surface.released()["modules"]


@pytest.mark.parametrize("module", [one for one in MODULES if one.startswith("slip_control.ros.")])
def test_a_module_gives_its_classes(module):
    pytest.importorskip("rclpy")
    assert surface.missing_classes(module, MODULES[module]) == []
