"""What chapters say about a reader's own parameters."""

import pytest
from test_book_chapters import run_cells

from faultcl_lib import make_settings, make_stream
from faultcl_lib.errors import FaultclError


def shown_by(name, **parameters):
    seen = run_cells(name, {"dataset": "simulated", "profile": "tiny"} | parameters)
    return " ".join(str(getattr(shown, "data", "")) for shown in seen.shown)


def test_chapter_9_hides_the_label_that_was_asked_for():
    assert "The hidden label is **healthy**" in shown_by("09_unknown", unknown="healthy")


def test_chapter_9_refuses_a_condition_stream():
    with pytest.raises(FaultclError, match="its own choice of scenario"):
        shown_by("09_unknown", settings={"scenario": "condition"})


def test_chapter_8_counts_test_recordings_alone_and_names_its_training_noise():
    settings = {"split": "rig", "label": "location"}
    stream = make_stream(make_settings("spectral", "simulated", profile="tiny", **settings))
    tested = set(stream.windows("test").column("name"))

    text = shown_by("08_spectral", settings=settings, augment_snr_db=[20])

    assert f"**{len(tested)} recordings**" in text
    assert "spectral, trained with noise at 20 dB" in text
