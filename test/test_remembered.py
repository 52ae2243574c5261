import runpy

SOURCE = """
from slip_control.remembered import remembered
calls = []

@remembered
def scaled(value):
    calls.append(value)
    return {factor} * value
"""


def results(path, *values):
    module = runpy.run_path(str(path))
    return [module["scaled"](value) for value in values], module["calls"]


def test_a_result_is_reused_until_its_source_changes_or_its_file_is_damaged(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(SOURCE.format(factor=2))
    assert results(path, 1, 2) == ([2, 4], [1, 2])
    assert results(path, 2, 3) == ([4, 6], [3])
    path.write_text(SOURCE.format(factor=5))
    assert results(path, 2) == ([10], [2])
    for kept in (tmp_path / "__pycache__").iterdir():
        kept.write_bytes(kept.read_bytes()[:3])
    assert results(path, 2, 2) == ([10, 10], [2])
