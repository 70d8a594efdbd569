"""Runs a network on one core with OpenVINO, which is imported here alone, without its telemetry."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Importing openvino imports its model converter, which reports usage unless it cannot be loaded.
_TELEMETRY_MODULES = ("openvino.tools.ovc", "openvino_telemetry")


@cache
def _openvino() -> Any:
    blocked = [name for name in _TELEMETRY_MODULES if name not in sys.modules]
    sys.modules.update(dict.fromkeys(blocked))  # type: ignore[arg-type]
    try:
        import openvino
        import openvino.passes
    finally:
        for name in blocked:
            del sys.modules[name]
    return openvino


@cache
def _core() -> Any:
    return _openvino().Core()


def fastest_precision() -> str:
    """bfloat16 where the processor computes in it, else float32."""
    return "bf16" if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"


class Network:
    """An ONNX network that takes one 8-bit image of shape (height, width, 3)."""

    def __init__(self, path: Path, precision: str, *, any_size: bool = False) -> None:
        ov = _openvino()
        model = _core().read_model(path.read_bytes())
        # SFace's file also declares its weights as inputs, unconnected.
        for weight in model.get_parameters()[1:]:
            model.remove_parameter(weight)
        self._names = [output.any_name for output in model.outputs]
        _round_weights(model)
        if any_size:
            model.reshape([1, 3, -1, -1])
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().model().set_layout(ov.Layout("NCHW"))
        settings = {
            "INFERENCE_PRECISION_HINT": precision,
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,  # or every worker would sit on the first core
        }
        compiled = _core().compile_model(steps.build(), "CPU", settings)
        self._request = compiled.create_infer_request()

    def __call__(self, image: NDArray[np.uint8]) -> dict[str, NDArray[np.float32]]:
        """The outputs by name. The next call overwrites them."""
        outputs = self._request.infer(image[None], share_inputs=True, share_outputs=True)
        return dict(zip(self._names, outputs.values(), strict=True))


def _round_weights(model: Any) -> None:
    """Fold each batch normalisation into its convolution, and round the result to bfloat16.

    Rounded weights make most of the difference between the two precisions. Rounding them for both
    lets vectors from unlike processors agree.
    """
    ov = _openvino()
    passes = ov.passes.Manager()
    passes.register_pass(ov.passes.ConstantFolding())  # expands the files' 8-bit weights
    passes.run_passes(model)
    for node in model.get_ordered_ops():
        if node.get_type_name() != "BatchNormInference":
            continue
        layer, *statistics = (value.get_node() for value in node.input_values())
        if layer.get_type_name().endswith("Convolution"):
            gain, offset, mean, variance = (constant.data for constant in statistics)
            scale = gain / np.sqrt(variance + node.get_attributes()["epsilon"])
            weights = (layer.input_value(1).get_node().data.T * scale).T
            bias = (offset - mean * scale).reshape(1, -1, 1, 1)
            layer.input(1).replace_source_output(ov.opset13.constant(_bfloat16(weights)).output(0))
            node.output(0).replace(ov.opset13.add(layer, _bfloat16(bias)).output(0))


def _bfloat16(values: NDArray[np.float32]) -> NDArray[np.float32]:
    bits = np.ascontiguousarray(values, np.float32).view(np.uint32)
    return ((bits + 0x8000) & 0xFFFF0000).astype(np.uint32).view(np.float32)
