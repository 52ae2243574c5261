from slip_control.experiments.trial import run_trial
from slip_control.requirements.campaigns import campaign_scenario
from slip_control.requirements.scoring import score

results = [run_trial(campaign_scenario("corrected", seed), seed) for seed in range(1000, 1005)]
print(score({"corrected": results}))
