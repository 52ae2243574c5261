format: slip_control.arm
version: 1
name: floating
title: floating mount

model: {file: "package://slip_control/urdf/arms/floating.urdf.xacro"}
flange: flange
joints: [mount_x, mount_y, mount_z, mount_yaw, mount_pitch, mount_roll]
home: [0.45, -0.15, 0.5, 0, 0, 0]
servo: {gain: 50000, damping: 1000, armature: 2.0, lag_s: 0.015}
