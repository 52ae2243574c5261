<?xml version="1.0"?>
<!-- Colours, primitive shapes and joints that the arm and the hand are drawn with. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="aluminium"><color rgba="0.78 0.79 0.81 1"/></material>
  <material name="joint_grey"><color rgba="0.36 0.38 0.40 1"/></material>
  <material name="cap_blue"><color rgba="0.49 0.68 0.83 1"/></material>
  <material name="hand_black"><color rgba="0.16 0.16 0.18 1"/></material>
  <material name="skin_green"><color rgba="0.36 0.78 0.45 1"/></material>

  <xacro:property name="turn_to" value="${dict(x='0 1.570796327 0', y='1.570796327 0 0', z='0 0 0')}"/>

  <!-- A shape is drawn; with solid="true" it collides as well. -->
  <xacro:macro name="shape" params="at rpy colour solid *geometry">
    <visual>
      <origin xyz="${at}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="geometry"/></geometry>
      <material name="${colour}"/>
    </visual>
    <xacro:if value="${solid}">
      <collision>
        <origin xyz="${at}" rpy="${rpy}"/>
        <geometry><xacro:insert_block name="geometry"/></geometry>
      </collision>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="rod" params="at along radius length colour solid:=false">
    <xacro:shape at="${at}" rpy="${turn_to[along]}" colour="${colour}" solid="${solid}">
      <cylinder radius="${radius}" length="${length}"/>
    </xacro:shape>
  </xacro:macro>

  <xacro:macro name="ball" params="at radius colour solid:=false">
    <xacro:shape at="${at}" rpy="0 0 0" colour="${colour}" solid="${solid}">
      <sphere radius="${radius}"/>
    </xacro:shape>
  </xacro:macro>

  <xacro:macro name="block" params="at size colour rpy:='0 0 0' solid:=false">
    <xacro:shape at="${at}" rpy="${rpy}" colour="${colour}" solid="${solid}">
      <box size="${size}"/>
    </xacro:shape>
  </xacro:macro>

  <!-- The inertia of a solid cylinder. -->
  <xacro:macro name="rod_mass" params="kg at radius length along:=z">
    <xacro:property name="across" value="${kg * (3 * radius**2 + length**2) / 12}"/>
    <inertial>
      <origin xyz="${at}" rpy="${turn_to[along]}"/>
      <mass value="${kg}"/>
      <inertia ixx="${across}" iyy="${across}" izz="${kg * radius**2 / 2}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <!-- Limits are in degrees, effort in Nm and speed in rad/s. -->
  <xacro:macro name="hinge"
      params="name parent child low high effort speed axis at:='0 0 0' rpy:='0 0 0' damping:=0">
    <joint name="${name}" type="revolute">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${at}" rpy="${rpy}"/>
      <axis xyz="${axis}"/>
      <limit lower="${radians(low)}" upper="${radians(high)}" effort="${effort}" velocity="${speed}"/>
      <dynamics damping="${damping}"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="weld" params="parent child at:='0 0 0' rpy:='0 0 0'">
    <joint name="${child}_fixed_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${at}" rpy="${rpy}"/>
    </joint>
  </xacro:macro>
</robot>
