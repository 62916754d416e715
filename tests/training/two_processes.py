"""Run by test_processes.py under a launcher: train, and save each process's weights."""

import sys
from pathlib import Path

from helpers import LOGS, NO_NOISE, QUICK, ROWS, new_model, new_trainer
from safetensors.torch import save_file

import hf_slu
from hf_slu.recipes import shared_private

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
    for recipe in sys.argv[3:]:
        options = {
            "encoder": None if recipe in shared_private.RECIPES else encoder,
            "validation": ROWS[::3] if recipe == "pseudo" else None,
        }
        sizes = QUICK if recipe in (*shared_private.RECIPES, "accurate", "fast") else {"hidden_size": 8}
        settings = sizes | {"max_steps": 3} | ({"effort": 0.02} if recipe == "fast" else {})
        parse = hf_slu.train(ROWS, folder / recipe, unlabeled=LOGS, recipe=recipe, settings=settings, **options)
        save_file(parse.model.state_dict(), folder / f"{recipe}-{rank}.safetensors")
