"""What the launch file is made of."""
