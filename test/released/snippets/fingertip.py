import numpy as np
from slip_control.mechanics.fingertip import BIOTAC
from slip_control.mechanics.stick_slip import simulate

phase = np.linspace(0, 2 * np.pi, 200)
path = np.column_stack([2e-4 * np.sin(phase), 0 * phase, 0.05 * phase])  # x, y in m; angle in rad
run = simulate(BIOTAC.pressed_by(2.0), path, step_s=0.001)
print(run.force_n[-1], run.torque_n_m[-1], run.stuck_share.min())
