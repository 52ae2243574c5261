<?xml version="1.0"?>
<!-- A mount that floats: three slides and three hinges, with nothing to collide. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="floating">
  <xacro:include filename="../shapes.xacro"/>

  <xacro:macro name="stage" params="name parent type axis reach effort speed">
    <link name="${name}_link">
      <xacro:rod_mass kg="0.5" at="0 0 0" radius="0.04" length="0.02" along="x"/>
    </link>
    <joint name="${name}" type="${type}">
      <parent link="${parent}"/>
      <child link="${name}_link"/>
      <axis xyz="${axis}"/>
      <limit lower="${-reach}" upper="${reach}" effort="${effort}" velocity="${speed}"/>
    </joint>
  </xacro:macro>

  <link name="world"/>
  <xacro:stage name="mount_x" parent="world" type="prismatic" axis="1 0 0" reach="2" effort="500" speed="2"/>
  <xacro:stage name="mount_y" parent="mount_x_link" type="prismatic" axis="0 1 0" reach="2" effort="500" speed="2"/>
  <xacro:stage name="mount_z" parent="mount_y_link" type="prismatic" axis="0 0 1" reach="2" effort="500" speed="2"/>
  <xacro:stage name="mount_yaw" parent="mount_z_link" type="revolute" axis="0 0 1" reach="${2 * pi}" effort="200" speed="6"/>
  <xacro:stage name="mount_pitch" parent="mount_yaw_link" type="revolute" axis="0 1 0" reach="${2 * pi}" effort="200" speed="6"/>
  <xacro:stage name="mount_roll" parent="mount_pitch_link" type="revolute" axis="1 0 0" reach="${2 * pi}" effort="200" speed="6"/>
  <link name="flange">
    <xacro:rod at="-0.01 0 0" along="x" radius="0.044" length="0.02" colour="aluminium"/>
  </link>
  <xacro:weld parent="mount_roll_link" child="flange" rpy="${-pi / 2} 0 0"/>
</robot>
