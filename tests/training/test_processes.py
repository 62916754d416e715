import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import two_processes
from helpers import largest_difference
from safetensors.torch import load_file

from hf_slu.recipes.catalog import RECIPES

TORCHRUN = "torch.distributed.run --nproc_per_node=2 --master_addr=127.0.0.1 --master_port={}"
ACCELERATE = (
    "accelerate.commands.launch --multi_gpu --num_processes=2 --main_process_ip=127.0.0.1 --main_process_port={}"
)


@pytest.mark.parametrize(
    ("launcher", "recipes"),
    [(TORCHRUN, ["accurate"]), pytest.param(ACCELERATE, list(RECIPES), marks=pytest.mark.slow)],
    ids=["torchrun", "accelerate"],
)
def test_two_processes_stay_equal_and_match_one_with_twice_the_batch(tmp_path, encoder, launcher, recipes):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        launch = [sys.executable, "-m", *launcher.format(probe.getsockname()[1]).split()]
    paths = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run(
        [*launch, two_processes.__file__, tmp_path, encoder, *recipes], env=environment, check=True, timeout=600
    )
    saved = {path.stem: load_file(path) for path in tmp_path.glob("*.safetensors")}
    for name in ["direct", *recipes]:
        assert largest_difference(saved[f"{name}-0"], saved[f"{name}-1"]) == 0
    for name in recipes:
        assert largest_difference(saved[f"{name}-0"], load_file(tmp_path / name / "model.safetensors")) == 0
    assert largest_difference(saved["direct-0"], two_processes.train_directly(tmp_path, 8).model.state_dict()) < 1e-5
