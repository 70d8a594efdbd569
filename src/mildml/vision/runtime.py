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
