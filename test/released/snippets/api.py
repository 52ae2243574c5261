import slip_control as sc

result = sc.run_trial("paper_cup", {"pour.rate_kg_s": 0.08}, seed=3)
print(result.held, result.displacement_m)
