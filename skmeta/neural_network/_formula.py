"""Writing a small network as a formula."""

from typing import Any

from skmeta._utils.arrays import Floats
from skmeta._utils.names import quoted
from skmeta.neural_network._engine import ACTIVATIONS


def write_formula(
    layers: list[tuple[Floats, Floats]],
    activations: tuple[tuple[str, ...], ...],
    features: list[str],
    classes: list[Any],
    digits: int,
    first_digits: int,
) -> str:
    """Write a network as one line for each neuron."""

    def total(weights: Floats, bias: float, inputs: list[str]) -> str:
        precision = first_digits if inputs is names else digits
        terms = [
            (w, f" * {name}") for w, name in zip(weights, inputs, strict=True) if w
        ]
        text = "".join(
            f" {'-' if w < 0 else '+'} {abs(w):.{precision}g}{factor}"
            for w, factor in [*terms, *[(bias, "")] * bool(bias or not terms)]
        )
        return text[3:] if text[1] == "+" else "-" + text[3:]

    inputs = names = quoted(features, [*ACTIVATIONS, "softmax", r"[hz][\d_]+"])
    lines = []
    *hidden, (weights, biases) = layers
    for depth, ((matrix, offsets), functions) in enumerate(
        zip(hidden, activations, strict=True), 1
    ):
        neurons = [f"h{depth}_{k + 1}" for k in range(len(functions))]
        for neuron, function, column, offset in zip(
            neurons, functions, matrix.T, offsets, strict=True
        ):
            lines.append(f"{neuron} = {function}({total(column, offset, inputs)})")
        inputs = neurons

    sums = [
        total(column, bias, inputs)
        for column, bias in zip(weights.T, biases, strict=True)
    ]
    if len(sums) == 1:
        return "\n".join([*lines, f"P[{classes[1]!r}] = logistic({sums[0]})"])
    outputs = [f"z{k + 1}" for k in range(len(sums))]
    lines += [f"{output} = {text}" for output, text in zip(outputs, sums, strict=True)]
    chances = ", ".join(f"P[{label!r}]" for label in classes)
    return "\n".join([*lines, f"{chances} = softmax([{', '.join(outputs)}])"])
