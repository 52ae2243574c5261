# In rad/s and rad/s². The speeds are the UR10's. Its maker states no accelerations; these are the
# ones in the maker's own MoveIt package. A move that would pass a limit is slowed down.
robot_description_planning:
  joint_limits:
    shoulder_pan_joint:
      has_velocity_limits: true
      max_velocity: 2.09
      has_acceleration_limits: true
      max_acceleration: 5.0
    shoulder_lift_joint:
      has_velocity_limits: true
      max_velocity: 2.09
      has_acceleration_limits: true
      max_acceleration: 5.0
    elbow_joint:
      has_velocity_limits: true
      max_velocity: 3.14
      has_acceleration_limits: true
      max_acceleration: 5.0
    wrist_1_joint:
      has_velocity_limits: true
      max_velocity: 3.14
      has_acceleration_limits: true
      max_acceleration: 5.0
    wrist_2_joint:
      has_velocity_limits: true
      max_velocity: 3.14
      has_acceleration_limits: true
      max_acceleration: 5.0
    wrist_3_joint:
      has_velocity_limits: true
      max_velocity: 3.14
      has_acceleration_limits: true
      max_acceleration: 5.0
