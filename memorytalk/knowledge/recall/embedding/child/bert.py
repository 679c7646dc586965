"""Convert a BERT encoder from safetensors to an int8 ONNX graph, without PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from memorytalk.base.phrases import Phrase
from memorytalk.errors import Invalid
from memorytalk.knowledge.recall.embedding.cache import CHOOSE_ANOTHER

# ONNX Runtime's fused operators, such as MultiHeadAttention, are in this domain.
_FUSED = "com.microsoft"
_SUPPORTED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_ROWS_AT_ONCE = 8192
# A peak is the largest magnitude that a quantised weight may have. Weight matrices use only seven bits, because
# multiplying by full eight-bit weights overflows on processors without the VNNI instructions.
_MATRIX_PEAK = 63
# The table of word embeddings is only looked up and never used in a matrix product, so it can use all eight bits.
_TABLE_PEAK = 127


def check_convertible(config: Mapping[str, Any]) -> None:
    for key, supported in _SUPPORTED.items():
        if config.get(key, supported) != supported:
            raise Invalid(
                Phrase(
                    "index.not_convertible",
                    "The model has no ONNX file, and its {} is {!r}; only {!r} can be converted.",
                    key,
                    config[key],
                    supported,
                ),
                hint=CHOOSE_ANOTHER,
            )


def convert(weights: Path, config: Mapping[str, Any]) -> onnx.ModelProto:
    """Build the ONNX model. It takes no attention mask, so all texts in a batch must have the same length."""
    bert = _GraphBuilder(weights, config)
    hidden = bert.embeddings("input_ids")
    for number in range(config["num_hidden_layers"]):
        hidden = bert.layer(hidden, f"encoder.layer.{number}")
    bert.model.graph.input.append(helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"]))
    bert.model.graph.output.append(helper.make_tensor_value_info(hidden, TensorProto.FLOAT, None))
    return bert.model


class _GraphBuilder:
    """This class builds the ONNX graph. A method that adds nodes returns the name of their output."""

    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        self._weights, self._heads = weights, config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        with safe_open(weights, "numpy") as file:
            self._stored_names = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        self.model = helper.make_model(helper.make_graph([], "bert", [], []), opset_imports=versions, ir_version=8)

    def embeddings(self, ids: str) -> str:
        table, scales = self._quantised("embeddings.word_embeddings.weight", _TABLE_PEAK)
        rows = self._node("Cast", self._node("Gather", self._constant(table), ids), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", self._constant(scales[:, None]), ids))
        # Every token has token type 0, so that type's embedding is added to the position embeddings in advance.
        positions = self._read("embeddings.position_embeddings.weight")
        positions += self._read("embeddings.token_type_embeddings.weight")[0]
        length = self._node("Shape", ids, start=1)
        used_positions = self._node("Slice", self._constant(positions), self._constant(np.zeros(1, np.int64)), length)
        total = self._node("Add", words, used_positions)
        return self._node("LayerNormalization", total, *self._norm("embeddings"), epsilon=self._epsilon)

    def layer(self, hidden: str, name: str) -> str:
        projections = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *projections, domain=_FUSED, num_heads=self._heads)
        hidden = self._residual(attended, hidden, f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._residual(widened, hidden, f"{name}.output")

    def _residual(self, value: str, skipped: str, name: str) -> str:
        total = self._node("Add", self._dense(value, f"{name}.dense"), skipped)
        return self._node("LayerNormalization", total, *self._norm(name), epsilon=self._epsilon)

    def _dense(self, value: str, name: str) -> str:
        matrix, scales = self._quantised(f"{name}.weight", _MATRIX_PEAK)
        weights = self._constant(matrix.T), self._constant(scales)
        bias = self._constant(self._read(f"{name}.bias"))
        # The empty name skips an optional input, the weights' zero point.
        return self._node("DynamicQuantizeMatMul", value, *weights, "", bias, domain=_FUSED)

    def _norm(self, name: str) -> list[str]:
        return [self._constant(self._read(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}{len(self.model.graph.node)}"
        self.model.graph.node.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.model.graph.initializer)}"
        self.model.graph.initializer.add().CopyFrom(numpy_helper.from_array(array, name))
        return name

    def _quantised(self, name: str, peak: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        """Quantise a matrix to int8, and return it with a scale for each row.

        A vocabulary can take hundreds of megabytes, so the matrix is read in parts.
        """
        with safe_open(self._weights, "numpy") as file:
            shape = file.get_slice(self._stored_names[name]).get_shape()
        values, scales = np.empty(shape, np.int8), np.empty(shape[0], np.float32)
        for start in range(0, shape[0], _ROWS_AT_ONCE):
            rows = slice(start, min(start + _ROWS_AT_ONCE, shape[0]))
            part = self._read(name, rows)
            scales[rows] = np.abs(part).max(axis=1).clip(min=1e-12) / peak
            values[rows] = np.rint(part / scales[rows, None])
        return values, scales

    def _read(self, name: str, rows: slice = slice(None)) -> NDArray[np.float32]:
        # Reopen the file each time, because the pages that were read stay in memory for as long as it is mapped.
        with safe_open(self._weights, "numpy") as file:
            return np.array(file.get_slice(self._stored_names[name])[rows], dtype=np.float32)
