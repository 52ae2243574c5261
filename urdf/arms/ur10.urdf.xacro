<?xml version="1.0"?>
<!-- The UR10 alone, for config/arms/ur10.yaml. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="ur10">
  <xacro:include filename="../shapes.xacro"/>
  <xacro:include filename="../ur10.xacro"/>
  <link name="world"/>
  <xacro:ur10 parent="world"/>
</robot>
