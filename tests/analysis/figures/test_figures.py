"""Figures, by the numbers on their axes."""

from itertools import combinations, product

import numpy as np
import pytest
from analysis.simulated import geometric, runs_of, three_solvers, together, traces_of
from matplotlib.colors import to_hex, to_rgb

from queensweep import analysis
from queensweep.analysis.figures.style import SOLVER_COLOURS, figure_files, new_figure, solver_colours, theme
from queensweep.analysis.reports import parts
from queensweep.analysis.reports.assemble import TOPICS


@pytest.fixture
def ax():
    return new_figure(3).add_subplot()


@pytest.fixture(scope="module")
def study():
    return analysis.Study(three_solvers())


def texts(artists):
    return [artist.get_text() for artist in artists]


@pytest.mark.parametrize(
    ("plot", "column"), [(analysis.plot_ert, "ert_evaluations"), (analysis.plot_success, "success_rate")]
)
def test_lines_and_bands_against_n_are_the_summarys(study, ax, plot, column):
    assert plot(study, ax=ax) is ax
    summary = analysis.summarize(study)
    for label, line, band in zip(texts(ax.get_legend().texts), ax.lines, ax.collections, strict=True):
        rows = summary[summary["label"] == label]
        np.testing.assert_allclose(line.get_xydata(), rows[["n", column]].to_numpy(float))
        assert set(band.get_paths()[0].vertices[:, 1]) == {*rows[f"{column}_low"], *rows[f"{column}_high"]}


def test_an_unsolved_size_breaks_the_line_and_is_marked_above_every_estimate(ax):
    runs = together(*(runs_of([cost, cost + 1] * 20, n=n, cap=500) for n, cost in [(4, 5), (5, 9), (6, 999), (7, 90)]))
    analysis.plot_ert(together(runs, runs_of([10**6] * 20, n=6, solver="b")), ax=ax)
    line, _, mark = ax.lines
    np.testing.assert_equal(line.get_ydata(), [5.5, 9.5, np.nan, 90.5])
    assert mark.get_xdata()[0] == 6
    assert 10**6 < mark.get_ydata()[0] == ax.get_yticks()[-1] < ax.get_ylim()[1]
    assert (ax.get_yscale(), texts(ax.get_yticklabels())[-1]) == ("log", "unsolved")


def test_what_solved_nothing_is_never_on_the_better_side_of_the_leader(ax):
    runs = together(runs_of([900, 1000] * 20), runs_of([99] * 5, solver="b", cap=10))
    assert analysis.rank(runs)["ratio_low"][1] < 1
    analysis.plot_ranking(runs, ax=ax)
    assert [line.get_xdata()[0] for line in ax.lines[1:]] == [1, ax.get_xlim()[1]]


def test_two_that_both_fail_get_no_chance_of_winning(ax):
    failing = (runs_of([99] * 20, solver=solver, cap=10) for solver in "bc")
    analysis.plot_pairwise(together(runs_of([5] * 20), *failing), ax=ax)
    assert texts(ax.texts) == ["100", "100", "0", "–", "0", "–"]


def test_a_long_label_keeps_the_parameter_that_differs(ax):
    keys = [f"a_long_parameter_name_{number}" for number in range(7)]
    frames = [runs_of([9, 10], **dict.fromkeys(keys, 1) | {key: 2}) for key in keys]
    analysis.plot_ranking(together(*frames), ax=ax)
    assert len(set(texts(ax.get_yticklabels()))) == 7


def test_sampled_settings_are_dots(ax):
    points = np.random.default_rng(0).uniform(1, 9, (12, 2))
    analysis.plot_heatmap(together(*(runs_of([10 * x] * 3, x=x, y=y) for x, y in points)), "x", "y", ax=ax)
    assert sorted(ax.collections[1].get_offsets().tolist()) == sorted(points.tolist())


def test_no_two_built_in_solvers_have_close_colours():
    colours = np.array([to_rgb(colour) for colour in SOLVER_COLOURS.values()])
    assert min(np.linalg.norm(first - second) for first, second in combinations(colours, 2)) > 0.22


def test_the_legend_of_narrow_axes_is_under_them(study):
    figure = new_figure(4, 3.3)
    ax = analysis.plot_ert(study, ax=figure.add_subplot())
    figure.draw_without_rendering()
    assert 0 <= ax.get_legend().get_window_extent().y0 < ax.get_legend().get_window_extent().y1 < ax.bbox.y0


def test_a_run_length_curve_stops_at_its_cap(ax):
    runs = together(runs_of([10, 20, 500, 500], cap=100), runs_of([10, 1000], solver="b"))
    analysis.plot_run_lengths(runs, ax=ax)
    assert [line.get_xydata()[np.isfinite(line.get_ydata())][-1].tolist() for line in ax.lines] == [
        [100, 0.5],
        [1000, 1],
    ]


def test_boxes_are_quantiles_of_all_runs_and_show_the_unsolved(ax):
    analysis.plot_spread(runs_of(np.arange(1, 201), cap=160), unit="iterations", ax=ax)
    assert [(box.get_x(), box.get_x() + box.get_width()) for box in ax.patches] == [(5, 160), (20, 160), (50, 150)]
    assert [line.get_xdata()[0] for line in ax.lines] == [100, 160]
    assert texts(ax.texts) == ["20%", "unsolved"]


def test_convergence_falls_from_the_start_to_the_end(ax):
    runs = runs_of([100, 200])
    analysis.plot_convergence(runs, traces_of(runs), ax=ax)
    assert ax.lines[0].get_xydata()[[0, -1]].tolist() == [[1, 8], [200, 0]]


def test_the_ranking_shows_ratios_in_order(study, ax):
    analysis.plot_ranking(study, n=12, ax=ax)
    ranking = analysis.rank(study).query("n == 12")
    assert [line.get_xdata()[0] for line in ax.lines[1:]] == ranking["ratio"].tolist()
    assert texts(ax.get_yticklabels()) == ranking["label"].tolist()


def test_the_pairwise_matrix_has_at_most_twelve_and_every_solver(ax):
    frames = [runs_of(np.arange(30) + k, k=k) for k in range(20)]
    analysis.plot_pairwise(together(*frames, runs_of([999] * 30, solver="slow")), ax=ax)
    chances = ax.collections[0].get_array()
    assert chances.shape == (12, 12)
    assert (chances[0, 1:] == 1).all()
    assert texts(ax.get_yticklabels())[-1] == "slow  L"


def test_a_parameter_curve_has_a_line_for_each_size(study, ax):
    analysis.plot_parameter(study, "idle", ax=ax)
    values = analysis.parameter_values(study).query("parameter == 'idle'")
    np.testing.assert_allclose(np.concatenate([line.get_ydata() for line in ax.lines]), values["ert"])
    assert texts(ax.get_legend().texts) == ["n = 8", "n = 12", "n = 16", "n = 20"]


def test_heat_map_cells_sit_at_their_values(ax):
    runs = together(*(runs_of([x * y] * 3, x=x, y=y) for x in (1, 2, 3) for y in (10, 100)))
    analysis.plot_heatmap(runs, "x", "y", ax=ax)
    assert ax.collections[0].get_array().tolist() == [[100, 200, 300], [10, 20, 30]]
    assert (texts(ax.get_xticklabels()), texts(ax.get_yticklabels())) == (["1", "2", "3"], ["100", "10"])


def test_many_settings_make_a_short_legend_of_the_best(ax):
    analysis.plot_ert(together(*(runs_of([k, k + 1], n=n, k=k) for k in range(101, 151) for n in (8, 9))), ax=ax)
    assert texts(ax.get_legend().texts) == ["k=101", "k=102", "k=103", "k=104"]


def test_a_solver_keeps_its_colour_in_any_company(ax):
    analysis.plot_ert(together(runs_of([1, 2]), runs_of([3, 4], solver="row-climb")), ax=ax)
    assert to_hex(ax.lines[1].get_color()) == SOLVER_COLOURS["row-climb"]
    assert len(set(solver_colours([*SOLVER_COLOURS, "x", "y", "z"]).values())) == len(SOLVER_COLOURS) + 3


def test_names_are_not_typeset(ax):
    analysis.plot_ert(together(runs_of([1, 2], solver=r"$\nosuch{$"), runs_of([1, 2], solver="_hidden")), ax=ax)
    assert texts(ax.get_legend().texts) == [r"\$\nosuch{\$", "_hidden"]
    assert figure_files(ax.figure)["pdf"].startswith(b"%PDF")


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        (analysis.plot_ert, {"unit": "iterations"}, "differs from solver to solver"),
        (analysis.plot_ert, {"unit": "steps"}, "iterations, evaluations, seconds"),
        (analysis.plot_ranking, {"n": 9}, "the sizes are 8, 12, 16, 20"),
        (analysis.plot_parameter, {"parameter": "nothing"}, "for no solver"),
        (analysis.plot_spread, {"configs": ["nothing"]}, "no configuration 'nothing'"),
    ],
)
def test_what_cannot_be_drawn_is_explained(study, ax, plot, options, message):
    with pytest.raises(ValueError, match=message):
        plot(study, ax=ax, **options)


@pytest.mark.parametrize(("width", "font_size"), [(7.2, 8), (3.3, 9)])
def test_the_reports_figures_have_no_empty_panel_and_no_label_over_another(monkeypatch, width, font_size):
    def inspect(figure):
        figure.draw_without_rendering()
        assert figure.get_figwidth() <= width + 1e-9
        labels = [text for legend in figure.legends for text in legend.texts]
        for ax in figure.axes:
            assert ax.has_data()
            assert not any(legend.get_window_extent().overlaps(ax.bbox) for legend in figure.legends)
            labels += [*ax.texts, ax.xaxis.label, ax.yaxis.label]
            for axis in (ax.xaxis, ax.yaxis):
                low, high = sorted(axis.get_view_interval())
                ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
                labels += [label for place, label in ticks if low <= place <= high]
        boxes = [label.get_window_extent().padded(-2) for label in labels if label.get_text()]
        assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
        return {}

    rng = np.random.default_rng(0)
    grid = product((8, 16), (10, 50, 200), (0.2, 0.5, 0.8), ("cut-fill", "order", "cycle"), (2, 5))
    frames = [
        runs_of(
            geometric(rng, n * size / rate, 20),
            n=n,
            cap=5000,
            population=size,
            mutation_rate=rate,
            crossover=kind,
            tournament=k,
        )
        for n, size, rate, kind, k in grid
    ]
    study = analysis.Study(together(*frames))
    monkeypatch.setattr(parts, "figure_files", inspect)
    with theme(width, font_size):
        pictures = [picture for topic in TOPICS for painter in topic.painters for picture in painter(study)]
    names = "ranking pairwise ert run-lengths iterations time parameters heatmap-1-a"
    assert [picture.name for picture in pictures] == names.split()
