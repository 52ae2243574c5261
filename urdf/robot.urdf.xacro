<?xml version="1.0"?>
<!-- The one model of the robot: a UR10 that carries a Shadow Hand with five BioTac SP tips. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="ur10_shadow">
  <!-- mujoco, mock or real; none leaves ros2_control out. -->
  <xacro:arg name="backend" default="none"/>

  <xacro:include filename="ros2_control.xacro"/>
  <xacro:include filename="shapes.xacro"/>
  <xacro:include filename="ur10.xacro"/>
  <xacro:include filename="shadow_hand.xacro"/>

  <link name="world"/>
  <xacro:ur10 parent="world"/>
  <xacro:shadow_hand parent="flange" rpy="${pi/2} ${pi} ${pi/2}"/>
  <xacro:hardware backend="$(arg backend)"/>
</robot>
