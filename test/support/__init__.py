"""What several test files and benchmarks share: trials, benches, builders and ROS graphs."""
