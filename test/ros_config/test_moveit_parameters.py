import pytest
import yaml

from slip_control.resources import resource
from slip_control.robot.shadow.description import joint_limits, robot_urdf
from slip_control.robot.shadow.joints import ARM, ARM_JOINTS
from slip_control.ros.moveit.parameters import (
    CONTROLLER,
    GROUP,
    moveit_settings,
    robot_srdf,
    write_parameters,
)
from slip_control.ros.moveit.timing import arm_limits


def test_no_file_hides_the_keys_of_another():
    files = resource("config", "moveit").glob("*.yaml")
    assert sum(len(yaml.safe_load(path.read_text())) for path in files) == len(moveit_settings())


def test_the_requested_pipeline_is_loaded_and_knows_the_group():
    settings = moveit_settings()
    pipeline = settings["plan_request_params"]["planning_pipeline"]
    assert pipeline in settings["planning_pipelines"]["pipeline_names"]
    assert GROUP in settings[pipeline]
    assert GROUP in settings["robot_description_kinematics"]


def test_moveit_drives_the_controller_that_ros2_control_runs():
    manager = moveit_settings()["moveit_simple_controller_manager"]
    running = yaml.safe_load(resource("config", "controllers.yaml").read_text())
    assert manager["controller_names"] == [CONTROLLER]
    joints = running[f"/**/{CONTROLLER}"]["ros__parameters"]["joints"]
    assert manager[CONTROLLER]["joints"] == joints == list(ARM_JOINTS)


def test_the_limits_are_real_numbers_within_those_of_the_urdf():
    speeds, _ = arm_limits()
    assert (speeds <= joint_limits().velocity[ARM]).all()
    for limits in moveit_settings()["robot_description_planning"]["joint_limits"].values():
        assert type(limits["max_velocity"]) is type(limits["max_acceleration"]) is float


@pytest.mark.parametrize("use_sim_time", [False, True])
def test_every_node_is_told_the_clock(tmp_path, use_sim_time):
    write_parameters(tmp_path / "moveit.yaml", robot_urdf(), use_sim_time)
    content = yaml.safe_load((tmp_path / "moveit.yaml").read_text())
    assert list(content) == ["/**"]
    assert content["/**"]["ros__parameters"]["use_sim_time"] is use_sim_time


def test_ros_reads_the_file_as_written(tmp_path, monkeypatch):
    rclpy = pytest.importorskip("rclpy", reason="needs rclpy")
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    write_parameters(tmp_path / "moveit.yaml", robot_urdf(), True)
    context = rclpy.Context()
    context.init(["--ros-args", "--params-file", str(tmp_path / "moveit.yaml")], domain_id=84)
    node = rclpy.create_node(
        "any",
        namespace="lab",
        context=context,
        automatically_declare_parameters_from_overrides=True,
    )
    read = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
    node.destroy_node()
    context.shutdown()
    assert read["robot_description"] == robot_urdf()
    assert read["robot_description_semantic"] == robot_srdf()
    assert read["use_sim_time"] is True
    assert read["plan_request_params.planner_id"] == ""
    assert read["ompl.arm.longest_valid_segment_fraction"] == 0.0002
