import pytest

from slip_control.sim.container import ObjectSettings

Marker = pytest.importorskip("visualization_msgs.msg").Marker


def test_rviz_draws_the_objects_own_shape():
    from slip_control.ros.nodes.object_marker import shaped

    box = shaped(Marker(), ObjectSettings(shape="box", depth_m=0.04))
    assert (box.type, box.scale.x, box.scale.y) == (Marker.CUBE, 0.04, 0.07)
    capsule = shaped(Marker(), ObjectSettings(shape="capsule"))
    assert (capsule.type, len(capsule.points) % 3) == (Marker.TRIANGLE_LIST, 0)
    assert max(point.z for point in capsule.points) == pytest.approx(0.06, abs=1e-3)
