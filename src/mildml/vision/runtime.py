"""Reads and runs networks on one core with OpenVINO, imported here alone, without its telemetry."""

import platform
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Vectors

# Importing openvino imports its model converter, which reports usage unless it cannot be loaded.
_TELEMETRY_MODULES = ("openvino.tools.ovc", "openvino_telemetry")


@cache
def openvino() -> Any:
    blocked = [name for name in _TELEMETRY_MODULES if name not in sys.modules]
    sys.modules.update(dict.fromkeys(blocked))  # type: ignore[arg-type]
    try:
        import openvino.frontend.onnx
        import openvino.opset13
        import openvino.passes
    finally:
        for name in blocked:
            del sys.modules[name]
    return openvino


def has_fast_bytes() -> bool:
    """OpenVINO's 8-bit convolutions are quicker than its floats on x86 processors only."""
    return platform.machine().lower() in ("x86_64", "amd64")


def read_model(path: Path) -> Any:
    """An ONNX network, with every layer's weights as one constant of floats."""
    model = _core().read_model(path.read_bytes())
    passes = openvino().passes.Manager()
    passes.register_pass(openvino().passes.ConstantFolding())
    passes.run_passes(model)
    return model


def constants_of(node: Any) -> list[Vectors]:
    sources = (value.get_node() for value in node.input_values())
    return [source.data.copy() for source in sources if source.get_type_name() == "Constant"]


class Network:
    """A compiled network that takes one 8-bit image of shape (height, width, channels)."""

    def __init__(self, model: Any) -> None:
        settings = {
            "INFERENCE_PRECISION_HINT": "f32",  # in 16 bits, landmarks move and vectors follow
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,  # or every worker would sit on the first core
        }
        self._request = _core().compile_model(model, "CPU", settings).create_infer_request()

    def __call__(self, image: NDArray[np.uint8]) -> tuple[Vectors, ...]:
        """The outputs, which the next call overwrites."""
        outputs = self._request.infer(image[None], share_inputs=True, share_outputs=True)
        return tuple(outputs.values())


@cache
def _core() -> Any:
    core = openvino().Core()
    core.add_extension(openvino().frontend.onnx.ConversionExtension("DequantizeLinear", _expand))
    return core


def _expand(node: Any) -> list[Any]:
    """Expand weights stored as 8-bit blocks, which OpenVINO cannot do itself before 2026.5."""
    stored, scales, zeros = (node.get_input(i).get_node().data for i in range(3))
    blocks = stored.reshape(*scales.shape, -1).astype(np.float32)
    blocks -= zeros[..., None]
    blocks *= scales[..., None]
    return [openvino().opset13.constant(blocks.reshape(stored.shape)).output(0)]
