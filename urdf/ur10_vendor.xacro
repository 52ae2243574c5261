<?xml version="1.0"?>
<!-- The real UR10: its maker's description, the lab's calibration, and the driver's hardware plugin. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="robot_ip" default=""/>
  <!-- Written by ur_calibration. -->
  <xacro:arg name="calibration_file" default=""/>
  <!-- Drivers after 3.8.0 require `ur_type` of their macro's caller, and earlier ones refuse it. -->
  <xacro:arg name="driver_takes_ur_type" default="false"/>

  <xacro:property name="robot_ip" value="$(arg robot_ip)"/>
  <xacro:property name="calibration_file" value="$(arg calibration_file)"/>
  <xacro:unless value="${bool(robot_ip and calibration_file)}">
    ${xacro.fatal('a real UR10 needs robot_ip and calibration_file; arm:=mock runs the hand alone')}
  </xacro:unless>

  <xacro:include filename="$(find ur_description)/urdf/ur_macro.xacro"/>
  <xacro:include filename="$(find ur_robot_driver)/urdf/ur.ros2_control.xacro"/>

  <xacro:macro name="vendor_ur10" params="parent">
    <xacro:property name="facts" value="$(find ur_description)/config/ur10"/>
    <xacro:property name="script" value="$(find ur_client_library)/resources/external_control.urscript"/>
    <xacro:property name="recipes" value="$(find ur_robot_driver)/resources"/>

    <xacro:ur_robot name="ur10" tf_prefix="" parent="${parent}"
        kinematics_parameters_file="${calibration_file}"
        joint_limits_parameters_file="${facts}/joint_limits.yaml"
        physical_parameters_file="${facts}/physical_parameters.yaml"
        visual_parameters_file="${facts}/visual_parameters.yaml">
      <origin xyz="0 0 0" rpy="0 0 0"/>
    </xacro:ur_robot>

    <xacro:if value="$(arg driver_takes_ur_type)">
      <xacro:ur_ros2_control name="ur10" tf_prefix="" robot_ip="${robot_ip}"
          kinematics_parameters_file="${calibration_file}" script_filename="${script}"
          input_recipe_filename="${recipes}/rtde_input_recipe.txt"
          output_recipe_filename="${recipes}/rtde_output_recipe.txt"
          ur_type="ur10" verify_robot_model="true"/>
    </xacro:if>
    <xacro:unless value="$(arg driver_takes_ur_type)">
      <xacro:ur_ros2_control name="ur10" tf_prefix="" robot_ip="${robot_ip}"
          kinematics_parameters_file="${calibration_file}" script_filename="${script}"
          input_recipe_filename="${recipes}/rtde_input_recipe.txt"
          output_recipe_filename="${recipes}/rtde_output_recipe.txt"/>
    </xacro:unless>
  </xacro:macro>
</robot>
