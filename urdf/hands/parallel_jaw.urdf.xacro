<?xml version="1.0"?>
<!-- A parallel jaw of our own design: one motor, 110 mm of stroke, and fingers that reach along z. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="parallel_jaw">
  <xacro:include filename="../shapes.xacro"/>

  <!-- `s` is 1 for the finger on the side of +y, and -1 for the other. -->
  <xacro:macro name="finger" params="name s leader:=''">
    <link name="jaw_${name}_finger">
      <xacro:rod_mass kg="0.06" at="0 ${s * 0.02} 0.04" radius="0.01" length="0.09"/>
      <xacro:block at="0 ${s * 0.019} 0.042" size="0.03 0.008 0.084" colour="aluminium" solid="true"/>
    </link>
    <joint name="jaw_${name}_joint" type="prismatic">
      <parent link="jaw_body"/>
      <child link="jaw_${name}_finger"/>
      <origin xyz="0 0 0.075"/>
      <axis xyz="0 ${s} 0"/>
      <limit lower="0" upper="0.055" effort="100" velocity="0.08"/>
      <xacro:if value="${leader != ''}"><mimic joint="${leader}"/></xacro:if>
    </joint>
    <!-- Two soft domes, one above the other, so that the object cannot swing between the pads. -->
    <link name="jaw_${name}_tip">
      <xacro:rod_mass kg="0.015" at="0 0 0" radius="0.01" length="0.044" along="x"/>
      <xacro:block at="0 ${s * 0.003} 0" size="0.048 0.008 0.024" colour="hand_black"/>
      <xacro:ball at="0.012 0 0" radius="0.01" colour="skin_green" solid="true"/>
      <xacro:ball at="-0.012 0 0" radius="0.01" colour="skin_green" solid="true"/>
    </link>
    <xacro:weld parent="jaw_${name}_finger" child="jaw_${name}_tip" at="0 ${s * 0.01} 0.075"/>
    <!-- The sensor's frame: x towards the tip, -y out through the pad. -->
    <link name="jaw_${name}_pad"/>
    <xacro:weld parent="jaw_${name}_tip" child="jaw_${name}_pad" rpy="${0 if s > 0 else pi} ${-pi / 2} 0"/>
  </xacro:macro>

  <link name="jaw_body">
    <xacro:rod_mass kg="0.8" at="0 0 0.04" radius="0.045" length="0.075"/>
    <xacro:rod at="0 0 0.02" along="z" radius="0.04" length="0.04" colour="joint_grey"/>
    <xacro:block at="0 0 0.057" size="0.044 0.16 0.036" colour="hand_black" solid="true"/>
  </link>
  <xacro:finger name="left" s="-1"/>
  <xacro:finger name="right" s="1" leader="jaw_left_joint"/>
</robot>
