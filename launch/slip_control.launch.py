"""The whole stack: `ros2 launch slip_control slip_control.launch.py backend:=mujoco`."""

from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch_ros.actions import PushRosNamespace, SetRemap

from launch import LaunchDescription
from slip_control.ros.launching import backends
from slip_control.ros.launching.options import ARGUMENTS, read_options


def start(context):
    options = read_options({name: context.launch_configurations[name] for name in ARGUMENTS})
    scope = []
    if options.namespace:
        transforms = [SetRemap(f"/{topic}", topic) for topic in ("tf", "tf_static")]
        scope = [PushRosNamespace(options.namespace), *transforms]
    return backends.actions(options, lambda *actions: GroupAction([*scope, *actions]))


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])
