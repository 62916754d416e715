import os
import socket
import subprocess
import sys
from pathlib import Path

import two_processes
from helpers import largest_difference
from safetensors.torch import load_file


def test_two_processes_stay_equal_and_match_one_with_twice_the_batch(tmp_path, encoder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run(
        [*launch, f"--master_port={port}", two_processes.__file__, tmp_path, encoder],
        env=environment,
        check=True,
        timeout=600,
    )
    saved = {path.stem: load_file(path) for path in tmp_path.glob("*.safetensors")}
    assert largest_difference(saved["direct-0"], saved["direct-1"]) == 0
    assert largest_difference(saved["recipe-0"], saved["recipe-1"]) == 0
    assert largest_difference(saved["recipe-0"], load_file(tmp_path / "recipe" / "model.safetensors")) == 0
    assert largest_difference(saved["direct-0"], two_processes.train_directly(tmp_path, 8).model.state_dict()) < 1e-5
