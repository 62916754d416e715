"""Run by test_processes.py under torchrun: train, and save each process's weights."""

import sys
from pathlib import Path

from helpers import LOGS, NO_NOISE, QUICK, ROWS, new_model, new_trainer
from safetensors.torch import save_file

import hf_slu

SHARED = {"optim": "sgd", "learning_rate": 0.1, "max_steps": 6}


def train_directly(folder, batch_size):
    model, tokenizer = new_model(logs=LOGS, **NO_NOISE)
    sizes = {"per_device_train_batch_size": batch_size, "per_device_text_batch_size": batch_size}
    trainer = new_trainer(folder, model, tokenizer, ROWS[:24], **sizes, **SHARED)
    trainer.train()
    return trainer


if __name__ == "__main__":
    folder, encoder = Path(sys.argv[1]), sys.argv[2]
    trainer = train_directly(folder / "direct", 4)
    assert trainer.args.world_size == 2
    rank = trainer.args.process_index
    save_file(trainer.model.state_dict(), folder / f"direct-{rank}.safetensors")
    parse = hf_slu.train(ROWS, folder / "recipe", unlabeled=LOGS, encoder=encoder, settings=QUICK | {"max_steps": 3})
    save_file(parse.model.state_dict(), folder / f"recipe-{rank}.safetensors")
