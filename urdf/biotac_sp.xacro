<?xml version="1.0"?>
<!-- A distal link that carries a BioTac SP. The pad faces -y; its apex is `apex` up the link. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="biotac_distal" params="digit kg apex tip">
    <link name="${digit}distal">
      <xacro:rod_mass kg="${kg}" at="0 0 0.016" radius="0.009" length="0.032"/>
      <xacro:rod at="0 0 0" along="x" radius="0.007" length="0.015" colour="aluminium"/>
      <xacro:rod at="0 0 ${apex / 2 - 0.002}" along="z" radius="0.0082" length="${apex - 0.008}" colour="hand_black"/>
      <xacro:block at="0 0.0075 ${apex - 0.001}" size="0.011 0.004 0.02" colour="hand_black"/>
      <xacro:ball at="0 -0.0015 ${apex - 0.005}" radius="0.0093" colour="skin_green"/>
      <xacro:ball at="0 -0.0012 ${apex + 0.005}" radius="0.0088" colour="skin_green"/>
      <!-- The pad, and the only part of the link that touches. -->
      <xacro:ball at="0 -0.003 ${apex}" radius="0.01" colour="skin_green" solid="true"/>
    </link>
    <link name="${digit}tip"/>
    <xacro:weld parent="${digit}distal" child="${digit}tip" at="0 0 ${tip}"/>
    <!-- The sensor's frame, at the pad's centre: x towards the tip, -y out through the pad. -->
    <link name="${digit}biotac"/>
    <xacro:weld parent="${digit}distal" child="${digit}biotac" at="0 -0.003 ${apex}" rpy="0 ${-pi/2} 0"/>
  </xacro:macro>
</robot>
