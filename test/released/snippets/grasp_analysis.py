from slip_control.mechanics.grasp import *
from slip_control.reports.wrench_plots import wrench_figure

pinch = Contacts(
    positions=[[0.03, 0, 0], [-0.03, 0, 0]],  # m, from the centre of mass
    normals=[[-1, 0, 0], [1, 0, 0]],  # into the object
    friction=0.5,
    torsion_m=soft_finger_torsion_m(0.5, patch_radius_m=0.004),  # 0 for point contacts
)
space = WrenchSpace(pinch, radius_m=0.03)
print(space.quality().epsilon)  # 0.039
wrench_figure(space).savefig("pinch.png")

limits = ForceLimits(max_normal_n=6)  # The crush force.
print(gentlest_forces(pinch, weight(0.2), limits).normal_n)  # 1.96 N each
print(largest_load(pinch, [0, 0, -1], limits).load)  # 6 N
