from pathlib import Path

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import slip_control
from slip_control.reports.legend import outside_legend


@pytest.mark.parametrize("loc", ["upper right", "lower center"])
@pytest.mark.parametrize("count", [1, 9])
def test_the_legend_is_on_the_page_and_clear_of_the_plots(loc, count):
    figure = Figure(figsize=(6, 3), layout="constrained")
    canvas, axes = FigureCanvasAgg(figure), figure.subplots()
    axes.set(title="Title", xlabel="Time, s")
    lines = [axes.plot([0, index], label=f"line {index}")[0] for index in range(count)]
    outside_legend(figure, lines, loc, ncols=4)
    canvas.draw()
    box = figure.legends[0].get_window_extent()
    assert not box.overlaps(axes.get_tightbbox(canvas.get_renderer()))
    assert figure.bbox.count_contains(box.corners()) == 4


def test_no_figure_asks_for_a_location_that_matplotlib_3_6_lacks():
    sources = Path(slip_control.__file__).parent.rglob("*.py")
    found = [path.name for path in sources if 'loc="outside' in path.read_text(encoding="utf-8")]
    assert found == ["legend.py"]
