<?xml version="1.0"?>
<!-- The Shadow Hand alone, for config/hands/shadow.yaml. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="shadow">
  <xacro:include filename="../shapes.xacro"/>
  <xacro:include filename="../shadow_hand.xacro"/>
  <xacro:shadow_hand parent="" rpy="0 0 0"/>
</robot>
