# The same controllers on every backend. The wildcards let them run in any namespace.
/**/controller_manager:
  ros__parameters:
    # Twice the frame rate, so that a command leaves before the next frame is taken.
    update_rate: 200
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    arm_controller:
      type: joint_trajectory_controller/JointTrajectoryController
    # The hand's are forward controllers: they write nothing until told, and never time out. A
    # trajectory controller starts by holding the measured pose, which would slacken a grip.
    posture_controller:
      type: forward_command_controller/ForwardCommandController
    j2_controller:
      type: forward_command_controller/ForwardCommandController

/**/joint_state_broadcaster:
  ros__parameters:
    update_rate: 100

/**/arm_controller:
  ros__parameters:
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
    command_interfaces: [position]
    state_interfaces: [position]

/**/posture_controller:
  ros__parameters:
    interface_name: position
    joints: [rh_WRJ2, rh_WRJ1, rh_FFJ4, rh_FFJ3, rh_MFJ4, rh_MFJ3, rh_RFJ4, rh_RFJ3, rh_LFJ5, rh_LFJ4, rh_LFJ3,
             rh_THJ5, rh_THJ4, rh_THJ3, rh_THJ1]

/**/j2_controller:
  ros__parameters:
    interface_name: position
    joints: [rh_FFJ2, rh_MFJ2, rh_RFJ2, rh_LFJ2, rh_THJ2]
