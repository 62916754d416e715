"""What the machine offers."""

import time
from collections.abc import Callable

import torch
from accelerate import PartialState


def has_gpu() -> bool:
    return torch.cuda.is_available()


def processes() -> PartialState:
    """Return the processes that share the run."""
    return PartialState(cpu=not has_gpu())


def on_main_process(action: Callable[[], object]) -> None:
    """Have one process do something to the disk, while the others wait."""
    state = processes()
    state.wait_for_everyone()
    if state.is_main_process:
        action()
    state.wait_for_everyone()


def bf16_is_faster() -> bool:
    """Ask the hardware, not a stopwatch: the same machine must always give the same weights."""
    if has_gpu():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"))


def describe(device: torch.device, bf16: bool) -> str:
    threads, count = torch.get_num_threads(), processes().num_processes
    place = f"{threads} CPU thread{'s' * (threads > 1)}" if device.type == "cpu" else device.type
    return f"{place}, {'bf16' if bf16 else 'float32'}" + f", {count} processes" * (count > 1)


def measure_flops(device: torch.device) -> float:
    """Time a matrix product of the size that a small encoder makes."""
    left, right = (torch.ones(rows, 384, device=device) for rows in (256, 1536))
    seconds = []
    for _ in range(8):
        started = time.perf_counter()
        (left @ right.T)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    return 2 * left.numel() * len(right) / min(seconds)
