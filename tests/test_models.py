import numpy as np
import pytest
import torch
from scipy.signal import firwin

from benchmarks import plain
from faultcl_lib import TrainingSettings, make_network
from faultcl_lib.models.sincnet import SHORTEST_WINDOW, SincConv


def network(name, classes=3, **settings):
    torch.manual_seed(0)
    built = make_network(TrainingSettings(network=name, **settings)).train()
    built.head.grow(classes)
    return built


def test_table_4_shapes():
    net, x, shapes = network("inception"), torch.randn(2, 2560), []
    for layer in [*net.extractor, net.pool]:
        x = layer(x)
        shapes.append(x.shape[1:])
    stages = [(160, 32)] * 6 + [(80, 64)] * 6
    assert shapes == [(320, 32), *stages, (40, 128), (8, 128)]
    assert [m.out_features for m in net.neck if isinstance(m, torch.nn.Linear)] == [64, 128]


def test_mcil_has_the_papers_parameter_count():
    assert sum(p.numel() for p in network("sincnet", 8).parameters()) == 56_281


def test_sinc_filters_are_scipys_windowed_design():
    layer = SincConv()
    for band, taps in zip(layer.bands().T.tolist(), layer.filters().detach(), strict=True):
        assert np.allclose(taps, firwin(101, band, pass_zero=False, scale=False, fs=1), atol=1e-6)


def test_the_shortest_window_is_the_shortest():
    assert network("sincnet").extractor(torch.randn(2, SHORTEST_WINDOW)).shape == (2, 1, 30)


def test_growing_the_head_keeps_old_outputs():
    net, x = network("sincnet", 2).eval(), torch.randn(2, 1024)
    before = net(x)
    net.head.grow(5)
    assert net(x).shape == (2, 5)
    assert torch.allclose(net(x)[:, :2], before)


@pytest.mark.parametrize(
    "settings",
    [{"name": "cnn"}, {"name": "resnet18"}]
    + [{"name": "inception", "blocks": blocks} for blocks in ("11", "0" * 10)]
    + [{"name": "inception", "hidden": ()}],
)
def test_comparison_models_run(settings):
    assert network(**settings)(torch.randn(2, 2560)).shape == (2, 3)


def matched_parameters(ours, theirs):
    """Each of our parameters, with the plain ones that it holds side by side."""
    remaining = []
    for module in [*theirs.features, getattr(theirs, "classifier", None) or theirs.head]:
        if isinstance(module, plain.IRA):
            remaining += zip(*(branch[0].parameters() for branch in module.branches), strict=True)
            module = torch.nn.ModuleList([*(b[1] for b in module.branches[1:]), module.mix])
        remaining += [(p,) for p in module.parameters()]
    remaining += [(theirs.scale,)] if isinstance(theirs, plain.SincNet) else []
    return list(zip(ours.parameters(), remaining, strict=True))


@pytest.mark.parametrize(
    ("name", "length"), [("sincnet", 1024), ("sincnet", 999), ("inception", 2560)]
)
def test_fast_networks_match_plain_ones_in_outputs_and_gradients(name, length):
    ours = network(name, dropout=0).double()
    theirs = (plain.SincNet(3) if name == "sincnet" else plain.InceptionResNet(3, 0)).double()
    pairs = matched_parameters(ours, theirs)
    if name == "inception":  # flatten the pooled map position by position, as ours does
        theirs.classifier[0].register_forward_hook(lambda module, inputs, output: output.mT)

    def joined(tensors, like):
        return torch.cat([t.flatten() for t in tensors]).view_as(like)

    with torch.no_grad():
        for own, others in pairs:
            for other in others:
                other *= 1 + 0.01 * torch.randn_like(other)
            own.copy_(joined(others, own))
    x = torch.randn(4, length, dtype=torch.double)
    outputs = [net(x) for net in (ours, theirs)]
    torch.testing.assert_close(*outputs)
    for output in outputs:
        output.square().sum().backward()
    for own, others in pairs:
        torch.testing.assert_close(own.grad, joined([other.grad for other in others], own))
    with torch.no_grad():  # folded batch norms
        torch.testing.assert_close(ours.eval()(x), theirs.eval()(x))


def test_mel_bands_are_equally_wide_on_the_mel_scale_and_span_the_same_range():
    equal, mel = (SincConv(bands=bands).bands().detach() for bands in ("equal", "mel"))
    widths = torch.log1p(12_000 * mel / 700).diff(dim=0)
    assert widths.std() < 1e-3 * widths.mean()
    assert torch.allclose(mel[[0, 1], [0, -1]], equal[[0, 1], [0, -1]], atol=1e-6)
