"""Exports the models of torch_models.py, with the options that PyTorch has by default."""

import os
import tempfile
import warnings
from pathlib import Path

import onnx
import torch

# The batch and the length that a model is exported with.
EXPORTED = (2, 5)

_temporary = tempfile.TemporaryDirectory()
# Exports are slow. A folder that this names keeps them from one run to the next.
FOLDER = Path(os.environ.get("UNIGRAD_TORCH_EXPORTS", _temporary.name))


def create(kind):
    """No two elements of the model's parameters are equal, so each can be found in a file."""
    torch.manual_seed(0)
    model = kind().eval()
    sizes = [parameter.numel() for parameter in model.parameters()]
    values = torch.linspace(-0.61, 0.59, sum(sizes))[torch.randperm(sum(sizes))]
    with torch.no_grad():
        for parameter, part in zip(model.parameters(), values.split(sizes), strict=True):
            parameter.copy_(part.view_as(parameter))
        for name, statistic in model.named_buffers():
            if "running" in name:
                statistic.uniform_(0.7, 1.5)
    return model


def export(model, exporter):
    """The path of the model's file."""
    path = FOLDER / f"{type(model).__name__}.{exporter}.onnx"
    if path.exists():
        return path
    inputs = model.inputs(*EXPORTED)
    names = [f"x{i}" for i in range(len(inputs))]
    open_axes = [
        [axis for axis, size in enumerate(x.shape) if size != other.shape[axis]]
        for x, other in zip(inputs, model.inputs(3, 7), strict=True)
    ]
    if exporter == "dynamo":
        shapes = tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in open_axes)
        options = {"dynamic_shapes": shapes, "external_data": model.external_data, "verbose": False}
    else:
        options = {"dynamo": False, "dynamic_axes": dict(zip(names, open_axes, strict=True))}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, inputs, path, input_names=names, **options)
    if model.external_data and exporter != "dynamo":  # That one does so only beyond 2 GB.
        onnx.save(onnx.load(path), path, save_as_external_data=True, location=path.name + ".data")
    return path
