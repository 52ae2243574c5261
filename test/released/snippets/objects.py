from slip_control.grasping.search import find_grasps
from slip_control.grasping.target import object_scenario

ball = object_scenario("sphere:0.07", ["object.friction=0.6"])
ranking = find_grasps(ball, candidates=20, workers=1)
print(ranking.grasps[0].slip_load_n, ranking.scenario(ball).grasp)
