from pathlib import Path
from slip_control.experiments.evaluate import evaluate

total, *groups = evaluate(Path("labels.csv"), {"detector.name": "fused"}, skipped=print)
print(total.detection_share, total.detection_interval)
