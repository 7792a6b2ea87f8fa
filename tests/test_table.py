import json
import re
import sys

import numpy as np
import pytest
from scipy import stats

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.run import experiment
from faultcl_lib.experiments.sweeps import sweep
from faultcl_lib.experiments.table import table
from faultcl_lib.storage import book_sources

# A run of spectral on simulated data. Without macro_f1, its measures follow from its matrix.
STORED = {name: value for name, value in published_runs("drift")[0].items() if name != "macro_f1"}


def runs(name, accuracies, seeds=None, **settings):
    return [
        STORED
        | {
            "name": name,
            "settings": STORED["settings"] | settings | {"seed": seed},
            "mean_accuracy": accuracy,
            "accuracy_matrix": [[100, None], [accuracy, accuracy]],
            "seen_accuracy": [100, accuracy],
        }
        for seed, accuracy in zip(seeds or range(len(accuracies)), accuracies, strict=True)
    ]


@pytest.fixture
def save(tmp_path):
    def save(runs, name="study.json"):
        (tmp_path / name).write_text(json.dumps({"format": 1, "runs": runs}))
        return tmp_path / name

    return save


def section(summed, title):
    """The cells of each line of the part with this title."""
    found = [part for part in str(summed).split("\n\n") if part.startswith(title)]
    return [re.split(" {2,}", line) for part in found for line in part.splitlines()[2:]]


def test_means_spreads_curves_and_differences_paired_by_seed(save):
    a, b = np.array([50, 70, 90, 60]), np.array([52, 71, 93.5, 62])
    shuffled = runs("b", [*b[::-1].tolist(), 10], seeds=[3, 2, 1, 0, 9])
    summed = table(save(runs("a", a.tolist()) + shuffled))
    assert section(summed, "Mean")[0][:4] == ["1", "a (simulated)", "4", "67.5 ± 17.1"]
    assert section(summed, "Accuracy")[0][2:] == ["100.0", "67.5"]
    low, high = stats.ttest_rel(b, a).confidence_interval()
    expected = ["1", "4", f"{(b - a).mean():+.2f}", f"[{low:.2f}, {high:.2f}]", "higher"]
    assert section(summed, "Differences") == [["2", "b (simulated)", *expected]]


@pytest.mark.parametrize(
    ("other", "reading"),
    [
        (runs("b", [40, 51, 59]), "lower"),
        (runs("b", [55, 50, 73]), "not told apart"),
        (runs("b", [60, 70]), "too few seeds"),
        (runs("b", [1, 2, 3], seeds=[7, 8, 9]), "too few seeds"),
    ],
)
def test_a_difference_is_called_only_when_the_seeds_support_it(save, other, reading):
    summed = table(save(runs("a", [50, 60, 70]) + other))
    assert section(summed, "Differences")[0][-1] == reading


def test_a_row_is_compared_with_the_first_on_its_stream_or_with_a_chosen_one(save):
    file = save(runs("a", [1]) + runs("b", [2], split="random") + runs("c", [4], split="random"))
    assert [table(file).baseline(row) for row in (1, 2, 3)] == [None, 1, 2]
    chosen = table(file, against="c", measure="forgetting")
    assert [line[4] for line in section(chosen, "Differences in forgetting")] == ["+3.00", "+2.00"]
    with pytest.raises(FaultclError, match="Unknown row '4'"):
        table(file, against=4)
    with pytest.raises(FaultclError, match="Did you mean 'macro_f1'"):
        table(file, measure="macro-f1")


def test_settings_that_nobody_typed_are_shown_if_they_differ(save):
    mcil = runs("a", [1], method="mcil", network="sincnet")
    rremind = runs("b", [2], method="rremind", network="inception")
    unequal = dict(section(table(save(mcil + rremind)), "Settings in which"))
    assert unequal == {
        "method": "mcil (row 1); rremind (row 2)",
        "network": "sincnet (row 1); inception (row 2)",
    }


def test_a_setting_counts_only_in_the_rows_that_used_it(save):
    finetune = runs("a", [1], method="finetune", buffer_size=1, exemplars=1, noise="pink")
    mcil = runs("b", [2], method="mcil", buffer_size=2, exemplars=2, blocks="1")
    summed = table(save(finetune + mcil))
    assert list(dict(section(summed, "Settings in which"))) == ["method"]
    assert dict(section(summed, "Settings that only"))["exemplars"] == "2 (row 2)"
    assert "buffer_size" not in str(summed)


def test_files_add_seeds_and_a_run_counts_once_unless_its_results_disagree(save):
    first = save(runs("a", [1, 2]), "first.json")
    more = save(runs("a", [2, 3], seeds=[1, 2]), "more.json")
    [row] = table(first, more, first).rows.values()
    assert row.measures["mean_accuracy"].to_dict() == {0: 1, 1: 2, 2: 3}
    other = save([run | {"code_checksum": "ff"} for run in runs("a", [1, 9])], "other.json")
    summed = table(first, other)
    assert [row.label for row in summed.rows.values()] == [f"a ({first})", f"a ({other})"]
    assert "ff (row 2)" in dict(section(summed, "Settings in which"))["faultcl's code"]


def test_a_method_that_a_file_names_is_not_imported(save, tmp_path, monkeypatch):
    (tmp_path / "their_lab.py").write_text("Mine = None")
    monkeypatch.syspath_prepend(tmp_path)
    both = [run for bins in (8, 16) for run in runs("", [1], method="their_lab:Mine", bins=bins)]
    assert section(table(save(both)), "Settings in which") == [["bins", "8 (row 1); 16 (row 2)"]]
    table(save(runs("", [1], method="mcil", network="their_lab:Mine")))
    assert "their_lab" not in sys.modules


def test_names_stay_text_in_latex_and_in_a_terminal(save, cli):
    file = save(runs("\\input{x} & 5%_#$^~\n\x1b[2J", [1, 2]) + runs("b", [0, 0]))
    latex = cli("table", file, "--latex").stdout
    assert r"\textbackslash{}input\{x\} \& 5\%\_\#\$\textasciicircum{}\textasciitilde{}" in latex
    assert r"1.5 $\pm$ 0.7" in latex
    assert "$-$1.50" in latex
    assert latex.isascii()
    for body in re.findall(r"\\begin{tabular}(.*?)\\end{tabular}", latex, re.DOTALL):
        assert len({line.count(" & ") for line in body.splitlines() if line.endswith(r"\\")}) == 1
    assert "\x1b" not in latex + str(table(file))


def test_results_in_memory_make_a_table(fresh_cache):
    results = [
        experiment("spectral", "simulated", profile="tiny", phases=1, seed=seed, snr_db=[0])
        for seed in (0, 1)
    ]
    [row] = table(results).rows.values()
    assert row.measures["accuracy_at_0_db"].tolist() == [r.noisy_accuracy["0"] for r in results]


def test_what_a_sweep_returns_makes_the_rows_that_its_file_does(fresh_cache, tmp_path):
    plan = '[settings]\nmethod = "spectral"\ndataset = "simulated"\nprofile = "tiny"\n'
    (tmp_path / "s.toml").write_text(f"seeds = [0, 1]\n{plan}[grid]\nphases = [1, 2]")
    returned = table(sweep(tmp_path / "s.toml", jobs=1))
    assert [row.label for row in returned.rows.values()] == ["phases=1", "phases=2"]
    assert section(returned, "Accuracy") == section(table(tmp_path / "s.json"), "Accuracy")


def test_the_books_own_results_open(cli):
    printed = cli("table", book_sources() / "book" / "results" / "buffer.json").stdout
    assert "macro_f1" in printed
    assert "simulated" not in printed


@pytest.mark.parametrize(
    ("content", "reason"),
    [([], "no runs"), ([STORED | {"settings": {}}], "damaged"), ([{"name": "a"}], "damaged")],
)
def test_a_file_without_whole_runs_is_refused(save, cli, content, reason):
    answer = cli("table", save(content))
    assert answer.exit_code == 1
    assert reason in answer.output
