"""A result in words."""

from faultcl_lib.data.noise import kind_and_level
from faultcl_lib.experiments.result import Result


def summary(result: Result) -> str:
    """What ``faultcl experiment`` prints."""
    s = result.settings
    width = max(map(len, result.tasks))
    lines = [
        f"{s.method} on {s.dataset} ({result.data} data): {s.scenario} stream, "
        f"{s.split} split, {s.profile} profile, seed {s.seed}",
        "",
        f"Accuracy (%) on each task's {s.evaluate_on} windows, after learning:",
    ]
    for task, row in zip(result.tasks, result.accuracy_matrix, strict=True):
        cells = [f"{accuracy:6.1f}" for accuracy in row if accuracy is not None]
        lines.append(f"  {task:{width}} {''.join(cells)}")
    if result.forward_transfer is None:
        forward = f"none: {result.undefined['forward_transfer']}"
    else:
        forward = f"{result.forward_transfer:.2f}"
    noisy = {}
    for typed, accuracy in result.noisy_accuracy.items():
        kind, db = kind_and_level(typed)
        noisy[f"  at {db} dB, {kind or s.noise}"] = f"{accuracy:.2f}"
    figures = {
        "Mean accuracy": f"{result.mean_accuracy:.2f}",
        **noisy,
        "Final accuracy": f"{result.final_accuracy:.2f}",
        "Final balanced accuracy": f"{result.balanced_accuracy:.2f}",
        "Final macro-F1": f"{result.macro_f1:.2f}",
        "Average forgetting": f"{result.forgetting:.2f}",
        "Backward transfer": f"{result.bwt:.2f}",
        "Forward transfer": forward,
        **{f"Novelty: {name}": f"{value:.3f}" for name, value in result.novelty.items()},
        "Independent test windows": result.independent_test_windows,
        "Training": f"{result.train_seconds:.1f} s, {result.train_steps} steps",
        "Memory": f"{result.memory_bytes:,} bytes",
    }
    return "\n".join([*lines, "", *(f"{name:26}{value}" for name, value in figures.items())])
