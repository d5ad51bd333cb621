"""Gradient descent that can be interrupted and taken up again."""

import hashlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors.numpy import save

from earmark.core import progress
from earmark.core.files import replacing
from earmark.models.runtime import thread_count

Item = TypeVar("Item")

SECONDS_BETWEEN_CHECKPOINTS = 60
WARM_UP = 0.06
# Twice as fast where the CPU has instructions for it, and many times slower where it has none.
FLOAT = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def fit(
    network: torch.nn.Module,
    batches: Sequence[Item],
    loss_of: Callable[[Item], torch.Tensor],
    rate: float,
    work: Path,
    settings: object,
) -> None:
    """One pass over the batches, from where the last with these batches and settings left off."""
    run = hashlib.sha256(ascii((settings, rate, batches)).encode()).hexdigest()[:12]
    checkpoint = work / f"checkpoint-{run}.pt"
    torch.set_num_threads(thread_count())
    optimiser = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.98), fused=True)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]
        progress.log.info("Going on from step %d of %d", done, len(batches))
    saved, losses = time.monotonic(), []
    with progress.task("Training", len(batches) - done) as advance:
        for step in range(done, len(batches)):
            torch.manual_seed(step)
            share = (step + 1) / (len(batches) + 1)
            optimiser.param_groups[0]["lr"] = rate * min(
                share / WARM_UP, (1 - share) / (1 - WARM_UP)
            )
            optimiser.zero_grad()
            loss = loss_of(batches[step])
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            losses.append(loss.item())
            advance(1)
            if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(batches):
                state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
                with replacing(checkpoint) as draft:
                    torch.save(state | {"done": step + 1}, draft)
                progress.log.info(
                    "Step %d of %d: loss %.3f", step + 1, len(batches), np.mean(losses)
                )
                saved, losses = time.monotonic(), []


def in_batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[at : at + size] for at in range(0, len(items), size)]


def save_adapter(tensors: dict[str, torch.Tensor], notes: dict[str, str], path: Path) -> None:
    halves = {name: t.detach().half().contiguous().numpy() for name, t in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(halves, notes))
