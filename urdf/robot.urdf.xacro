<?xml version="1.0"?>
<!-- The one model of the robot: a UR10 that carries a Shadow Hand with five BioTac SP tips. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="ur10_shadow">
  <xacro:include filename="shapes.xacro"/>
  <xacro:include filename="ur10.xacro"/>
  <xacro:include filename="shadow_hand.xacro"/>

  <link name="world"/>
  <xacro:ur10 parent="world"/>
  <xacro:shadow_hand parent="flange" rpy="${pi/2} ${pi} ${pi/2}"/>
</robot>
