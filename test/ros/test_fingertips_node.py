from contextlib import closing

from slip_control.ros.shadow.ros1.node import Node
from slip_control.ros.shadow.ros1.standard import STRING
from slip_control.tactile.biotac.frame import MISSING
from support.ros1 import Probe, running_master, until


def text(sensors):
    return ",".join(["1.7e+09", *map(str, range(1000, 1000 + 54 * sensors))])


def test_a_ros2_string_becomes_frames(domain):
    from std_msgs.msg import String

    with closing(Probe()) as probe:
        driver = probe.publisher(String, "/biotac_sp_ros2")
        probe.start("fingertips", format="cncr", slots="th,-,ff")
        until(lambda: driver.publish(String(data="1,2,x")) or probe.count("messages", "dropped"))
        until(lambda: driver.publish(String(data=text(3))) or probe.frames)
        probe.says("format", "averages four frames")
    frame = probe.frames[0][0]
    assert frame.pdc.tolist() == [1156, MISSING, MISSING, MISSING, 1048]
    assert frame.pac.shape == (5, 0)


def test_a_ros1_topic_becomes_frames(domain):
    with (
        running_master() as master,
        closing(Probe()) as probe,
        closing(Node("/driver", master.uri, "", print)) as node,
    ):
        driver = node.advertise("/biotac_sp_ros_single", STRING)
        node.start()
        probe.start("fingertips", format="jingyi_raw", slots="mf", master_uri=master.uri)
        until(lambda: driver.publish(STRING.encode({"data": text(1)})) and probe.frames)
    assert probe.frames[0][0].pac[1].tolist() == list(range(1001, 1054, 2))
