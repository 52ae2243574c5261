# The lab workstation as an image: the steps of docs/workstation.md, on Ubuntu 24.04 with Jazzy.
FROM ros:jazzy-ros-base

ARG DEBIAN_FRONTEND=noninteractive
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /workspace

# The upgrade keeps the base image's ROS libraries in step with the ones that rosdep adds.
COPY package.xml src/slip_control/
RUN apt-get update \
    && apt-get upgrade -y \
    && apt-get install -y --no-install-recommends libosmesa6 python3-venv \
    && rosdep update --rosdistro jazzy \
    && rosdep install -y --rosdistro jazzy --from-paths src --ignore-src \
    && rm -rf /var/lib/apt/lists/*

COPY docker/requirements.txt src/slip_control/docker/
RUN python3 -m venv --system-site-packages /opt/slip_control_python \
    && /opt/slip_control_python/bin/pip install --no-cache-dir \
        -r src/slip_control/docker/requirements.txt
ENV PYTHONPATH=/opt/slip_control_python/lib/python3.12/site-packages

COPY . src/slip_control/
RUN source /opt/ros/jazzy/setup.bash && colcon build

ENV OPENBLAS_NUM_THREADS=1 ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
ENTRYPOINT ["/bin/bash", "-c", "source /workspace/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "slip_control", "slip_control.launch.py", "rviz:=false"]
