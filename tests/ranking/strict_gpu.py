"""A stand-in for a GPU, which is as strict as CUDA about where tensors are.

Every tensor stays in the CPU's memory, and one that was sent to "cuda" carries a mark. So it shows nothing of speed.
"""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

GPU = torch.device("cuda", 0)
ANSWERS = {Tensor.device.__get__: GPU, Tensor.is_cpu.__get__: False, Tensor.is_cuda.__get__: True}
PRODUCTS = {Tensor.matmul, Tensor.__matmul__, torch.matmul, torch.bmm}


class DeviceError(RuntimeError):
    pass


def is_on_gpu(tensor):
    return vars(tensor).get("is_marked", False)


def tensors_in(value):
    if isinstance(value, list | tuple):
        return [tensor for part in value for tensor in tensors_in(part)]
    return [value] if isinstance(value, Tensor) else []


def placed(result, on_gpu):
    for tensor in tensors_in(result):
        tensor.is_marked = on_gpu
    return result


class StrictGpu(TorchFunctionMode):
    calls_on_gpu = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is Tensor.cpu:
            return placed(args[0].clone(), False)
        if function is Tensor.to and args[1:] and isinstance(args[1], str | torch.device):
            return placed(args[0].clone(), torch.device(args[1]).type == "cuda")
        if kwargs.get("device") is not None:
            made = function(*args, **kwargs | {"device": "cpu"})
            return placed(made.clone(), torch.device(kwargs["device"]).type == "cuda")
        tensors = tensors_in([*args, *kwargs.values()])
        if not any(map(is_on_gpu, tensors)):
            return function(*args, **kwargs)
        if function in ANSWERS:
            return ANSWERS[function]
        self.calls_on_gpu += 1
        if function is Tensor.copy_:
            return function(*args, **kwargs)
        refuse_what_cuda_refuses(function, args, tensors)
        return placed(function(*args, **kwargs), True)


def refuse_what_cuda_refuses(function, args, tensors):
    if function in (Tensor.numpy, Tensor.__array__):
        raise DeviceError("NumPy cannot read a tensor that is on the GPU.")
    if function in PRODUCTS and not args[0].is_floating_point():
        raise DeviceError("CUDA multiplies only matrices of floats.")
    if function in (Tensor.__getitem__, Tensor.__setitem__):
        parts = args[1] if isinstance(args[1], tuple) else (args[1],)
        # Indices may come from the CPU. So may what is written into a plain slice, since that is a copy.
        if not any(isinstance(part, Tensor | list) for part in parts):
            return
        tensors = tensors_in([args[0], *args[2:]])
    # A single number may be anywhere.
    if any(tensor.dim() and not is_on_gpu(tensor) for tensor in tensors):
        raise DeviceError(f"{function.__name__} was given tensors from both devices.")
