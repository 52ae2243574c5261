planning_scene_monitor_options:
  robot_description: robot_description
  # Each plan is given its start state. Waiting for one here would block the process's Python.
  wait_for_initial_state_timeout: 0.0

planning_pipelines:
  pipeline_names: [ompl]

plan_request_params:
  planning_pipeline: ompl
  planner_id: ""
  planning_attempts: 1
  planning_time: 5.0
  max_velocity_scaling_factor: 0.3
  max_acceleration_scaling_factor: 0.3
