"""What learners do with a network: make it, grow it, feed it, run it and store it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import Windows, standardise
from faultcl_lib.errors import FaultclError, require_memory
from faultcl_lib.learners.hardware import find_device, on_threads
from faultcl_lib.learners.outside import resolve
from faultcl_lib.learners.settings import TrainingSettings
from faultcl_lib.models.comparison import cnn_extractor, resnet_extractor
from faultcl_lib.models.inception import inception_extractor, with_classifier
from faultcl_lib.models.network import GrowingHead, Network, around
from faultcl_lib.models.sincnet import SHORTEST_WINDOW, sincnet
from faultcl_lib.storage import Arrays

_SAMPLES_AT_ONCE = 1 << 16  # so that a layer's output stays in the processor's cache
_MOST_IR_B = 10  # each doubles the channels


def _build(settings: TrainingSettings) -> Network:
    if settings.network == "sincnet":
        return sincnet(settings.sinc_bands)
    if settings.network == "inception":
        if settings.blocks.count("1") > _MOST_IR_B:
            raise FaultclError(f"blocks has more than {_MOST_IR_B} IR-B, too many for memory.")
        with torch.device("meta"):  # sizes alone
            extractor, _ = inception_extractor(settings.blocks)
        size = sum(parameter.nbytes for parameter in extractor.parameters())
        require_memory(5 * size, f"Training with blocks={settings.blocks}")
        extractor, channels = inception_extractor(settings.blocks)
    elif settings.network == "cnn":
        extractor, channels = cnn_extractor()
    elif settings.network == "resnet18":
        extractor, channels = resnet_extractor()
    else:
        module = resolve(settings.network)()
        if not isinstance(module, nn.Module):
            raise FaultclError(f"{settings.network} returned {module!r}, not a torch module.")
        return around(module)
    return with_classifier(extractor, channels, settings.hidden, settings.dropout)


def make_network(settings: TrainingSettings) -> Network:
    """The network that the settings name, on their device, with no outputs yet."""
    return _build(settings).to(find_device(settings.device)).eval()


def check_network(network: Network, windows: Windows, settings: TrainingSettings) -> int:
    """Refuse windows that the network cannot train on. Returns the size of its embedding."""
    length = windows.length
    if settings.network == "sincnet" and length < SHORTEST_WINDOW:
        raise FaultclError(f"window={length} is below sincnet's {SHORTEST_WINDOW}.")
    x = torch.zeros(2, length, device=find_device(settings.device))
    kept = []

    def note(_module: nn.Module, _inputs: object, output: object) -> None:
        if isinstance(output, Tensor):
            kept.append(output.nbytes)

    network.eval()
    needs = f"The network must turn windows (n, {length}) into embeddings (n, d)"
    try:
        with torch.no_grad(), nn.modules.module.register_module_forward_hook(note):
            feature_map = network.extractor(x)
            embeddings = network.embed(feature_map)
    except (RuntimeError, ValueError, IndexError, AttributeError) as error:
        raise FaultclError(f"{needs}, but {settings.network} failed: {error}") from error
    if feature_map.ndim != 3 or len(feature_map) != len(x):
        raise FaultclError(f"{needs}, and {settings.network} gives another shape.")
    batch_bytes = min(settings.batch_size, len(windows)) * sum(kept) / len(x)
    require_memory(batch_bytes, f"A step with batch_size={settings.batch_size} and window={length}")
    return embeddings.shape[1]


def grow(network: Network, labels: list[str], windows: Windows, settings: TrainingSettings) -> None:
    """Check that the network can train on these windows, and give it an output for each label."""
    size = check_network(network, windows, settings)
    if network.head.weight.shape[1] != size:
        network.head = GrowingHead(size).to(network.head.weight.device)
    network.head.grow(len(labels))


def inputs(
    windows: Windows | np.ndarray,
    settings: TrainingSettings,
    rng: np.random.Generator | None = None,
) -> Tensor:
    """Windows as the network takes them, (n, samples). With ``rng``, augmented for training."""
    raw = windows.array() if isinstance(windows, Windows) else np.array(windows, np.float32)
    if rng is not None and (levels := settings.augment_snr_db):
        drawn = rng.integers(len(levels) + 1, size=len(raw))  # the last share stays clean
        for i, snr_db in enumerate(levels):
            keys = rng.integers(2**31, size=(drawn == i).sum())
            raw[drawn == i] = Noise(snr_db).added_to(raw[drawn == i], keys)
    if settings.standardise:
        raw = standardise(raw)
    return torch.from_numpy(raw).to(find_device(settings.device))


def apply(
    layers: Callable[[Tensor], Tensor], windows: Windows | np.ndarray, settings: TrainingSettings
) -> np.ndarray:
    """The output of a network, or of its first layers, for many windows and with no gradient."""
    length = windows.length if isinstance(windows, Windows) else windows.shape[1]
    size = max(1, _SAMPLES_AT_ONCE // length)
    parts: list[np.ndarray] = []
    with on_threads(settings.threads), torch.no_grad():
        for i in range(0, len(windows), size):
            parts.append(layers(inputs(windows[i : i + size], settings)).float().cpu().numpy())
            if i == 0 and len(windows) > 100 * size:
                cause = f"The features of {len(windows):,} windows (see windows_per_class)"
                require_memory(2 * parts[0].nbytes * len(windows) / size, cause)
    return np.concatenate(parts)


def weights(network: nn.Module) -> Arrays:
    """A network's weights, for `Learner.arrays`."""
    state = network.state_dict()
    return {f"weights/{name}": value.cpu().numpy().copy() for name, value in state.items()}


def load_weights(network: Network, arrays: Arrays) -> None:
    """Take back what `weights` gave, for `Learner.restore`."""
    labels, size = arrays["weights/head.weight"].shape
    head = GrowingHead(size, scaled=network.head.scale is not None)
    head.grow(labels)
    network.head = head.to(network.head.weight.device)
    stored = {
        name.removeprefix("weights/"): torch.tensor(array)
        for name, array in arrays.items()
        if name.startswith("weights/")
    }
    try:
        network.load_state_dict(stored)
    except RuntimeError as error:
        raise FaultclError(f"The stored weights are those of another network. {error}") from error
