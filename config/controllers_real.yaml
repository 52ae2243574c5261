# Layered over controllers.yaml when the arm is a real UR10. The controllers keep their names.
/**/controller_manager:
  ros__parameters:
    # The CB3 control box's own rate.
    update_rate: 125
    # Limits would be measured from the lagging position, and hold the arm back.
    enforce_command_limits: false
    # It follows the pendant's speed slider, and waits through a safeguard stop.
    arm_controller:
      type: ur_controllers/ScaledJointTrajectoryController
    # Says whether the arm's program runs, and sets the payload.
    io_and_status_controller:
      type: ur_controllers/GPIOController
    speed_scaling_state_broadcaster:
      type: ur_controllers/SpeedScalingStateBroadcaster

/**/joint_state_broadcaster:
  ros__parameters:
    update_rate: 125

/**/arm_controller:
  ros__parameters:
    state_interfaces: [position, velocity]
    speed_scaling_interface_name: speed_scaling/speed_scaling_factor
    constraints:
      stopped_velocity_tolerance: 0.2
      goal_time: 0.0
      shoulder_pan_joint: {trajectory: 0.2, goal: 0.1}
      shoulder_lift_joint: {trajectory: 0.2, goal: 0.1}
      elbow_joint: {trajectory: 0.2, goal: 0.1}
      wrist_1_joint: {trajectory: 0.2, goal: 0.1}
      wrist_2_joint: {trajectory: 0.2, goal: 0.1}
      wrist_3_joint: {trajectory: 0.2, goal: 0.1}

/**/speed_scaling_state_broadcaster:
  ros__parameters:
    state_publish_rate: 10.0
