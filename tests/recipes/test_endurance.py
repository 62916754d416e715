"""Real kills, and millions of lines."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from helpers import LOGS, QUICK, largest_difference
from safetensors.torch import load_file

pytestmark = pytest.mark.slow


def command(data, logs, output, *options, **settings):
    sets = [f"--set={name}={json.dumps(value)}" for name, value in (QUICK | settings).items()]
    return [sys.executable, "-m", "hf_slu", "train", data, "--unlabeled", logs, "--output", output, *options, *sets]


def test_a_run_killed_at_ten_random_points_ends_with_the_same_weights(data, write, encoder, tmp_path):
    logs, generator = write("logs.txt", "\n".join(LOGS)), random.Random(0)
    whole, cut = (
        command(data, logs, tmp_path / name, "--encoder", encoder, "--resume", max_steps=12, save_steps=3)
        for name in ("whole", "cut")
    )
    subprocess.run(whole, check=True)
    # Each kill comes shortly after a checkpoint has begun: during its writing, or in the steps that follow.
    for stage, step in sorted(generator.sample([(stage, step) for stage in range(1, 7) for step in (3, 6, 9)], 10)):
        work = tmp_path / "cut" / ".training" / f"stage-{stage}"
        with subprocess.Popen(cut, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and not any((work / name).exists() for name in (f"checkpoint-{step}", "finished")):
                time.sleep(0.002)
            time.sleep(generator.uniform(0, 0.15))
            run.kill()
        assert run.returncode == -signal.SIGKILL
    subprocess.run(cut, check=True)
    assert largest_difference(*(load_file(tmp_path / name / "model.safetensors") for name in ("whole", "cut"))) == 0


def test_ten_times_the_logs_take_no_more_memory(data, encoder, tmp_path):
    peaks = []
    for count in (200_000, 2_000_000):
        with (logs := tmp_path / f"{count}.txt").open("w") as file:
            file.writelines(f"{LOGS[number % len(LOGS)]} {number}\n" for number in range(count))
        run = subprocess.Popen(
            command(data, logs, tmp_path / str(count), "--encoder", encoder, max_steps=2, effort=0.1)
        )
        _, run.returncode, usage = os.wait4(run.pid, 0)
        assert run.returncode == 0
        peaks.append(usage.ru_maxrss)
    print("peak memory:", peaks)
    assert peaks[1] <= 1.3 * peaks[0]
