<?xml version="1.0"?>
<!-- A slim tool of our own design, with a cup, a magnet or a pad at its end. It reaches along z. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="fingerless">
  <xacro:include filename="../shapes.xacro"/>

  <xacro:arg name="face" default="cup"/>
  <xacro:arg name="diameter_m" default="0.03"/>
  <xacro:arg name="length_m" default="0.25"/>
  <xacro:property name="face" value="$(arg face)"/>
  <xacro:property name="diameter" value="$(arg diameter_m)"/>
  <xacro:property name="length" value="$(arg length_m)"/>
  <xacro:property name="radius" value="${diameter / 2}"/>
  <!-- The tube ends short of the face, which can be pushed in and tilted. -->
  <xacro:property name="tube" value="${length - 0.025}"/>
  <xacro:property name="tube_radius" value="${min(0.008, radius)}"/>

  <material name="pad_amber"><color rgba="0.85 0.55 0.15 1"/></material>
  <material name="magnet_red"><color rgba="0.72 0.16 0.14 1"/></material>

  <link name="tool_body">
    <xacro:rod_mass kg="0.45" at="0 0 ${length / 4}" radius="0.02" length="${tube}"/>
    <xacro:rod at="0 0 0.015" along="z" radius="0.032" length="0.03" colour="joint_grey" solid="true"/>
    <xacro:rod at="0 0 ${(tube + 0.03) / 2}" along="z" radius="${tube_radius}" length="${tube - 0.03}" colour="aluminium" solid="true"/>
  </link>

  <!-- Its origin is the middle of the face. Only the mass that moves with the lip is counted. -->
  <link name="tool_face">
    <xacro:rod_mass kg="${0.004 if face == 'cup' else 0.04}" at="0 0 -0.005" radius="${radius}" length="0.01"/>
    <xacro:rod at="0 0 -0.024" along="z" radius="${0.6 * tube_radius}" length="0.04" colour="hand_black"/>
    <xacro:if value="${face == 'cup'}">
      <xacro:rod at="0 0 -0.002" along="z" radius="${radius}" length="0.004" colour="cap_blue" solid="true"/>
      <xacro:rod at="0 0 -0.01" along="z" radius="${0.6 * radius}" length="0.016" colour="cap_blue"/>
      <xacro:rod at="0 0 -0.009" along="z" radius="${0.9 * radius}" length="0.003" colour="cap_blue"/>
      <xacro:rod at="0 0 -0.016" along="z" radius="${0.9 * radius}" length="0.003" colour="cap_blue"/>
    </xacro:if>
    <xacro:if value="${face == 'magnet'}">
      <xacro:rod at="0 0 -0.002" along="z" radius="${radius}" length="0.004" colour="aluminium" solid="true"/>
      <xacro:rod at="0 0 -0.008" along="z" radius="${radius}" length="0.008" colour="magnet_red"/>
    </xacro:if>
    <xacro:if value="${face == 'pad'}">
      <xacro:rod at="0 0 -0.002" along="z" radius="${radius}" length="0.004" colour="pad_amber" solid="true"/>
      <xacro:rod at="0 0 -0.006" along="z" radius="${0.95 * radius}" length="0.004" colour="hand_black"/>
    </xacro:if>
  </link>
  <xacro:weld parent="tool_body" child="tool_face" at="0 0 ${length}"/>
</robot>
