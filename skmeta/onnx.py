"""Importing this module lets skl2onnx convert the networks, alone or in a pipeline."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skmeta._utils.extras import needing_extra
from skmeta._utils.names import feature_names
from skmeta._utils.tables import Scaling
from skmeta.neural_network import (
    CobraStructuredANN,
    MetaheuristicMLPClassifier,
    MetaheuristicMLPRegressor,
)
from skmeta.neural_network._engine import ACTIVATIONS, Network
from skmeta.neural_network._engine._activations import CEILING

with needing_extra("onnx", "Exporting to ONNX needs skl2onnx"):
    from onnx.helper import np_dtype_to_tensor_dtype
    from skl2onnx import update_registered_converter
    from skl2onnx.common.data_types import (
        DoubleTensorType,
        FloatTensorType,
        Int64TensorType,
        StringTensorType,
        guess_numpy_type,
    )

_OLDEST_OPSET = 9


class _Graph:
    """Adds a node for each call, and a constant for each argument that is no name."""

    def __init__(self, scope: Any, container: Any, dtype: type) -> None:
        self._scope, self._container, self.dtype = scope, container, dtype

    def __call__(
        self, operation: str, *arguments: Any, output: str = "", **attributes: Any
    ) -> str:
        inputs = [a if isinstance(a, str) else self.constant(a) for a in arguments]
        output = output or self._scope.get_unique_variable_name(operation)
        name = self._scope.get_unique_operator_name(operation)
        version = self._container.target_opset
        self._container.add_node(
            operation, inputs, output, op_version=version, name=name, **attributes
        )
        return output

    def constant(self, value: Any, dtype: Any = None) -> str:
        array = np.asarray(value, dtype=dtype or self.dtype)
        name = self._scope.get_unique_variable_name("constant")
        kind, values = np_dtype_to_tensor_dtype(array.dtype), array.ravel().tolist()
        if array.dtype == object:
            values = [str(text).encode() for text in values]
        self._container.add_initializer(name, kind, list(array.shape), values)
        return name


def _bell(op: _Graph, x: str) -> str:
    return op("Exp", op("Mul", op("Mul", x, x), -0.5))


def _within(op: _Graph, x: str, limit: float) -> str:
    return op("Max", op("Min", x, limit), -limit)


_ACTIVATIONS: dict[str, Callable[[_Graph, str], str]] = {
    "logistic": lambda op, x: op("Sigmoid", x),
    "one": lambda op, x: op("Add", op("Mul", x, 0), 1),
    "tanh": lambda op, x: op("Tanh", x),
    "gaussian": _bell,
    "gaussian_dip": lambda op, x: op("Sub", 1, _bell(op, x)),
    "square": lambda op, x: op("Min", op("Mul", x, x), CEILING),
    "cube": lambda op, x: _within(op, op("Mul", op("Mul", x, x), x), CEILING),
    "sin": lambda op, x: op("Sin", x),
    "exp": lambda op, x: op("Min", op("Exp", x), CEILING),
    "abs": lambda op, x: op("Abs", x),
    "clip": lambda op, x: _within(op, x, 1),
    "identity": lambda op, x: x,
    "bipolar_logistic": lambda op, x: op("Tanh", op("Mul", x, 0.5)),
    "wiggle": lambda op, x: op("Div", x, op("Add", op("Mul", x, x), 1)),
    "sign": lambda op, x: op("Sign", x),
    "relu": lambda op, x: op("Max", x, 0),
}


def _float_type(operator: Any) -> Any:
    is_double = isinstance(operator.inputs[0].type, DoubleTensorType)
    return DoubleTensorType if is_double else FloatTensorType


def _check_columns(model: Any, inputs: list[Any]) -> None:
    """Refuse other columns than those of the fit, since the graph picks by position."""
    widths = [(part.type.shape[1:] or [1])[0] for part in inputs]
    if None not in widths and sum(widths) != model.n_features_in_:
        raise ValueError(
            f"The model has {model.n_features_in_} features, but the input has "
            f"{sum(widths)}."
        )
    given, fitted = [part.raw_name for part in inputs], feature_names(model)
    if (
        given != fitted
        and set(given) & set(fitted)
        and hasattr(model, "feature_names_in_")
        and len(given) > 1
    ):
        raise ValueError(f"The columns must be {fitted}, in that order. Got {given}.")


def _outputs(scope: Any, operator: Any, container: Any) -> tuple[_Graph, str]:
    """Add the network, and return the name of its raw outputs."""
    model, dtype = operator.raw_operator, guess_numpy_type(_float_type(operator)())
    check_is_fitted(model)
    if container.target_opset < _OLDEST_OPSET:
        raise ValueError(
            f"target_opset must be at least {_OLDEST_OPSET}. Got "
            f"{container.target_opset}."
        )
    _check_columns(model, operator.inputs)
    op, network = _Graph(scope, container, dtype), Network(*model._network)
    kind = np_dtype_to_tensor_dtype(np.dtype(dtype))
    # A data frame arrives as an input for each column.
    x = op(
        "Concat",
        *(op("Cast", part.full_name, to=kind) for part in operator.inputs),
        axis=1,
    )

    columns, means, factors = Scaling(*model._scaling)
    x = op("Gather", x, op.constant(columns, np.int64), axis=1)
    # In two parts, so that a mean far from zero loses no digits.
    x = op("Sub", op("Sub", x, means), means - means.astype(dtype))
    x = op("Mul", x, factors)

    *hidden, last = zip(*network.side_by_side(model.weights_), strict=True)
    by_layer = np.split(network.activations, np.cumsum(network.widths[1:-1]))
    for (matrix, biases), codes in zip(hidden, by_layer, strict=False):
        total = op("Add", op("MatMul", x, matrix), biases)
        codes = np.resize(codes, len(biases))
        used = [name for name, code in ACTIVATIONS.items() if code in codes]
        x = _ACTIVATIONS[used[0]](op, total)
        for name in used[1:]:
            applies = op.constant(codes == ACTIVATIONS[name], bool)
            x = op("Where", applies, _ACTIVATIONS[name](op, total), x)
    return op, op("Add", op("MatMul", x, last[0]), last[1])


def _convert_classifier(scope: Any, operator: Any, container: Any) -> None:
    op, logits = _outputs(scope, operator, container)
    model, (label, probabilities) = operator.raw_operator, operator.output_full_names
    if model.n_outputs_ == 1:
        logits = op("Mul", logits, [0, 1])
    op("Softmax", logits, axis=1, output=probabilities)
    is_text = isinstance(model.classes_[0], str)
    classes = op.constant(model.classes_, object if is_text else np.int64)
    op("Gather", classes, op("ArgMax", logits, axis=1, keepdims=0), output=label)


def _convert_regressor(scope: Any, operator: Any, container: Any) -> None:
    op, values = _outputs(scope, operator, container)
    model, (output,) = operator.raw_operator, operator.output_full_names
    op("Add", op("Mul", values, model._deviations), model._means, output=output)


def _classifier_shapes(operator: Any) -> None:
    classes = operator.raw_operator.classes_
    n_rows = operator.inputs[0].get_first_dimension()
    label_type = StringTensorType if isinstance(classes[0], str) else Int64TensorType
    operator.outputs[0].type = label_type([n_rows])
    operator.outputs[1].type = _float_type(operator)([n_rows, len(classes)])


def _regressor_shapes(operator: Any) -> None:
    shape = [operator.inputs[0].get_first_dimension(), operator.raw_operator.n_outputs_]
    operator.outputs[0].type = _float_type(operator)(shape)


for _classifier in (CobraStructuredANN, MetaheuristicMLPClassifier):
    update_registered_converter(
        _classifier,
        f"Skmeta{_classifier.__name__}",
        _classifier_shapes,
        _convert_classifier,
        options={
            "zipmap": [True, False, "columns"],
            "nocl": [False],
            "output_class_labels": [False, True],
        },
    )
update_registered_converter(
    MetaheuristicMLPRegressor,
    "SkmetaMetaheuristicMLPRegressor",
    _regressor_shapes,
    _convert_regressor,
)
