name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  python:
    name: Lint and test without a ROS installation
    runs-on: ubuntu-24.04
    # .ci/run installs Debian packages, which needs root.
    container: python:3.11-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  jazzy:
    name: Launch, ros2_control and MoveIt on Jazzy
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: docker compose -f docker/compose.yaml run --build --rm tests
