<?xml version="1.0"?>
<!-- What MoveIt plans for, and which links it does not check against each other. It fits our own
     UR10 and the maker's. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="ur10_shadow">
  <!-- The hand's joints stay out of the group: the grip loop owns them. -->
  <group name="arm">
    <chain base_link="base_link" tip_link="tool0"/>
  </group>
  <group_state name="home" group="arm">
    <joint name="shoulder_pan_joint" value="-0.75"/>
    <joint name="shoulder_lift_joint" value="-1.75"/>
    <joint name="elbow_joint" value="2.15"/>
    <joint name="wrist_1_joint" value="-0.7"/>
    <joint name="wrist_2_joint" value="0.85"/>
    <joint name="wrist_3_joint" value="-1.4"/>
  </group_state>

  <disable_collisions link1="base_link_inertia" link2="shoulder_link" reason="Adjacent"/>
  <disable_collisions link1="shoulder_link" link2="upper_arm_link" reason="Adjacent"/>
  <disable_collisions link1="upper_arm_link" link2="forearm_link" reason="Adjacent"/>
  <disable_collisions link1="forearm_link" link2="wrist_1_link" reason="Adjacent"/>
  <disable_collisions link1="wrist_1_link" link2="wrist_2_link" reason="Adjacent"/>
  <disable_collisions link1="wrist_2_link" link2="wrist_3_link" reason="Adjacent"/>
  <disable_collisions link1="wrist_3_link" link2="rh_forearm" reason="Adjacent"/>

  <!-- No move of the arm changes a contact within the hand, and fingers that touch must not stop it. -->
  <xacro:macro name="pair_with" params="link others">
    <xacro:if value="${len(others) > 0}">
      <disable_collisions link1="${link}" link2="${others[0]}" reason="User"/>
      <xacro:pair_with link="${link}" others="${others[1:]}"/>
    </xacro:if>
  </xacro:macro>
  <xacro:macro name="all_pairs" params="links">
    <xacro:if value="${len(links) > 1}">
      <xacro:pair_with link="${links[0]}" others="${links[1:]}"/>
      <xacro:all_pairs links="${links[1:]}"/>
    </xacro:if>
  </xacro:macro>
  <xacro:all_pairs links="${['rh_forearm', 'rh_palm', 'rh_lfmetacarpal'] + ['rh_' + digit + part
      for digit in ('ff', 'mf', 'rf', 'lf', 'th') for part in ('proximal', 'middle', 'distal')]}"/>
</robot>
