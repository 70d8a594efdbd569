"""YuNet and SFace, rebuilt from their files' weights in forms that run faster."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Vectors
from mildml.vision.align import SIDE
from mildml.vision.runtime import Network, constants_of, openvino, read_model

STRIDES = (8, 16, 32)
_YUNET_HEADS = ("cls", "obj", "bbox", "kps")
# A channel's 256 levels span this many of its standard deviations each way. Fewer clip the rare
# large values, on which a vector depends most.
_DEVIATIONS_KEPT = 11


def load_yunet(path: Path) -> Network:
    """From RGB whose sides are multiples of 32 to a (1, rows, columns, 16) grid for each stride.

    A cell holds two logits of there being a face, four numbers for its box, and ten for landmarks.
    """
    model, ops = read_model(path), openvino().opset13
    grids = []
    for stride in STRIDES:
        # Four narrow heads take several times as long as one that is as wide as all.
        heads = [_head(model.output(f"{name}_{stride}").get_node()) for name in _YUNET_HEADS]
        parts = zip(*(arrays for _, arrays in heads), strict=True)
        pointwise, bias, depthwise, last_bias = map(np.concatenate, parts)
        grid = _convolve(_convolve(heads[0][0], pointwise, bias), depthwise, last_bias)
        grids.append(ops.transpose(grid, np.array([0, 2, 3, 1])))
    image, pixels = _image_input(-1)
    [first] = (use.get_node() for use in model.get_parameters()[0].output(0).get_target_inputs())
    first.input(0).replace_source_output(pixels.output(0))
    from_rgb = _floats(constants_of(first)[0][:, ::-1])
    first.input(1).replace_source_output(from_rgb.output(0))
    rebuilt = openvino().Model(grids, [image])
    rebuilt.validate_nodes_and_infer_types()
    return Network(rebuilt)


def _head(node: Any) -> tuple[Any, list[Vectors]]:
    """What a head reads; and the weights and biases of its pointwise and depthwise layers."""
    while node.get_type_name() != "Add":
        node = node.input_value(0).get_node()
    arrays = []
    for _ in range(4):
        arrays += constants_of(node)
        source = node.input_value(0)
        node = source.get_node()
    last_bias, depthwise, bias, pointwise = arrays
    return source, [pointwise, bias.ravel(), depthwise.reshape(-1, 1, 1, 3, 3), last_bias.ravel()]


class _Normalisation(NamedTuple):
    """A batch normalisation as `gain * x + bias`, and its outputs' statistics in training."""

    gain: Vectors
    bias: Vectors
    mean: Vectors
    deviation: Vectors

    @classmethod
    def of(cls, node: Any) -> "_Normalisation":
        scale, offset, mean, variance = constants_of(node)
        gain = scale / np.sqrt(variance + node.get_attributes()["epsilon"])
        return cls(gain, offset - mean * gain, offset, np.abs(gain) * np.sqrt(variance))


class _Layer(NamedTuple):
    """A convolution with its normalisation folded in, and then a PReLU."""

    weights: Vectors
    bias: Vectors
    stride: int
    slopes: Vectors
    # The bounds of each channel that comes out.
    low: Vectors
    high: Vectors


def load_sface(path: Path, in_bytes: bool) -> Network:
    """From an aligned RGB face to its vector, of any length.

    `in_bytes` runs the layers that mix channels, which are nearly all the work, in 8 bits. Their
    ranges come from the file's own batch statistics, so no faces are needed to set them.
    """
    nodes, ops = read_model(path).get_ordered_ops(), openvino().opset13
    image, x = _image_input(SIDE)
    x = ops.multiply(ops.subtract(x, _floats(127.5)), _floats(1 / 128))
    before = None
    for layer in (*_sface_layers(nodes), _sface_last_layer(nodes)):
        if in_bytes and before and layer.weights.ndim == 4:
            x = _convolve_in_bytes(x, layer, before.low, before.high)
        else:
            x = _convolve(x, layer.weights, layer.bias, layer.stride)
        if layer.slopes.size:
            x = ops.prelu(x, _per_channel(layer.slopes))
        before = layer
    return Network(openvino().Model([x], [image]))


def _sface_layers(nodes: list[Any]) -> Iterator[_Layer]:
    for node in nodes:
        if node.get_type_name() == "PRelu":
            normalisation = node.input_value(0).get_node()
            convolution = normalisation.input_value(0).get_node()
            gain, bias, mean, deviation = _Normalisation.of(normalisation)
            weights, slopes = constants_of(convolution)[0], constants_of(node)[0].ravel()
            low, high = mean - _DEVIATIONS_KEPT * deviation, mean + _DEVIATIONS_KEPT * deviation
            ends = np.stack([low, np.zeros_like(low), high])
            ends = np.where(ends < 0, ends * slopes, ends)
            stride = convolution.get_attributes()["strides"][0]
            yield _Layer((weights.T * gain).T, bias, stride, slopes, ends.min(0), ends.max(0))


def _sface_last_layer(nodes: list[Any]) -> _Layer:
    """The dense layer and the normalisations around it, as one convolution over the whole map."""
    kinds: dict[str, list[Any]] = {}
    for node in nodes:
        kinds.setdefault(node.get_type_name(), []).append(node)
    before, after = map(_Normalisation.of, kinds["BatchNormInference"][-2:])
    weights = constants_of(kinds["MatMul"][0])[0].reshape(len(after.gain), len(before.gain), -1)
    bias = constants_of(kinds["Add"][-1])[0].ravel() + weights.sum(axis=2) @ before.bias
    weights *= np.outer(after.gain, before.gain)[..., None]
    none = np.empty(0, np.float32)
    kernels = weights.reshape(*weights.shape[:2], SIDE // 16, SIDE // 16)
    return _Layer(kernels, bias * after.gain + after.bias, 1, none, none, none)


def _convolve_in_bytes(x: Any, layer: _Layer, low: Vectors, high: Vectors) -> Any:
    """Each input channel has its own step and zero, which the weights and the bias absorb."""
    ops = openvino().opset13
    step = (high - low) / 255
    zero = np.round(-low / step)
    bounds = _per_channel(-zero * step), _per_channel((255 - zero) * step)
    levels = ops.fake_quantize(x, *bounds, _floats(0), _floats(255), 256)
    weights = layer.weights * step[:, None, None]
    scale = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / 127
    whole = np.round(weights / scale)
    bias = layer.bias - scale.ravel() * (whole.sum(axis=(2, 3)) @ zero)
    # OpenVINO knows this pattern, and keeps the weights in 8 bits.
    kernel = ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), "f32"), _floats(scale))
    return ops.add(ops.convolution(levels, kernel, *_geometry(whole, 1)), _per_channel(bias))


def _convolve(x: Any, weights: Vectors, bias: Vectors, stride: int = 1) -> Any:
    ops = openvino().opset13
    convolution = ops.group_convolution if weights.ndim == 5 else ops.convolution
    x = convolution(x, _floats(weights), *_geometry(weights, stride))
    return ops.add(x, _per_channel(bias))


def _geometry(weights: Vectors, stride: int) -> list[list[int]]:
    """Strides, padding before and after, and dilations. Both networks pad 3 by 3 kernels only."""
    padding = int(weights.shape[-1] == 3)
    return [[stride] * 2, [padding] * 2, [padding] * 2, [1, 1]]


def _image_input(side: int) -> tuple[Any, Any]:
    """An 8-bit input with channels last, and its values as floats with channels first."""
    ops = openvino().opset13
    image = ops.parameter([1, side, side, 3], np.uint8)
    return image, ops.transpose(ops.convert(image, "f32"), np.array([0, 3, 1, 2]))


def _per_channel(values: ArrayLike) -> Any:
    return _floats(np.reshape(values, (1, -1, 1, 1)))


def _floats(values: ArrayLike) -> Any:
    return openvino().opset13.constant(np.ascontiguousarray(values, np.float32))
