ompl:
  planning_plugins: [ompl_interface/OMPLPlanner]
  request_adapters:
    - default_planning_request_adapters/ResolveConstraintFrames
    - default_planning_request_adapters/ValidateWorkspaceBounds
    - default_planning_request_adapters/CheckStartStateBounds
    - default_planning_request_adapters/CheckStartStateCollision
  response_adapters:
    - default_planning_response_adapters/AddTimeOptimalParameterization
    - default_planning_response_adapters/ValidateSolution
  totg:
    # The default rounds corners by 0.1 rad, which is 10 cm at the hand.
    path_tolerance: 0.01
    resample_dt: 0.02
  # With no planner named, the group uses RRTConnect.
  arm:
    # A share of the joints' summed ranges: a check every 0.014 rad, so as not to skip the post.
    longest_valid_segment_fraction: 0.0002
