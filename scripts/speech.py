"""Measure speech input: accuracy on recordings, in noise and on synthetic voices, and speed against stock Whisper.

    python scripts/speech.py score MODEL ROWS.jsonl [--snr 9] [--unsteered]
    python scripts/speech.py speed MODEL ROWS.jsonl [--count 20]
    python scripts/speech.py speak ROWS.jsonl DIR [--count 40]      needs `pip install piper-tts`
    python scripts/speech.py quiet MODEL ROWS.jsonl [--count 10]

Set OMP_NUM_THREADS=1 for times on one thread.
"""

import argparse
import json
import random
import time
import wave
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import hf_slu
from hf_slu.data.recordings import Recording, read_recordings
from hf_slu.evaluation.speech_assessment import SpeechAssessment
from hf_slu.speech.audio import RATE, read_audio
from hf_slu.speech.whisper import DEFAULT_ASR, load_whisper

VOICES = ["en/en_US/john/medium/en_US-john-medium.onnx", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"]
TALKERS = 12


def recordings(arguments: argparse.Namespace) -> tuple[list[Recording], list[np.ndarray]]:
    rows = read_recordings(arguments.rows, hf_slu.ReadOptions(), beside_text=True)[: arguments.count]
    return rows, [read_audio(row.given["audio"]) for row in rows]


def babble(sounds: list[np.ndarray], length: int, seed: int) -> np.ndarray:
    """Several recordings at once, played backwards: the sound of a crowd, without its words."""
    generator = np.random.default_rng(seed)
    talkers = (sounds[at][::-1] for at in generator.choice(len(sounds), TALKERS))
    return np.sum([np.roll(np.resize(one / one.std(), length), generator.integers(length)) for one in talkers], 0)


def with_noise(speech: np.ndarray, noise: np.ndarray, snr: float) -> np.ndarray:
    """The ratio is that of the loudest frames, as pauses would lower a mean."""

    def peak(samples: np.ndarray) -> float:
        return (samples[: len(samples) // 2048 * 2048].reshape(-1, 2048) ** 2).sum(1).max()

    return speech + noise * np.sqrt(peak(speech) / peak(noise) / 10 ** (snr / 10))


def score(arguments: argparse.Namespace) -> dict[str, float]:
    """With `--unsteered`, the model parses what Whisper writes without a prompt, on its whole window."""
    parse, (rows, sounds) = hf_slu.load(arguments.model, asr=arguments.asr), recordings(arguments)
    if arguments.snr is not None:
        sounds = [with_noise(one, babble(sounds, len(one), at), arguments.snr) for at, one in enumerate(sounds)]
    if arguments.unsteered:
        whisper = load_whisper(arguments.asr)
        heard = (whisper.transcribe(whisper.encode(one, "en"), "") for one in sounds)
        records = parse([found[0].text if found else "" for found in heard])
    else:
        records = parse(sounds)
    in_scope = 100 * sum(record["in_scope"] for record in records) / len(records)
    return SpeechAssessment(records, rows).scores | {"in_scope": in_scope}


def quiet(arguments: argparse.Namespace) -> dict[str, float]:
    """Count the commands that are made of five seconds without speech."""
    parse, sounds = hf_slu.load(arguments.model, asr=arguments.asr), recordings(arguments)[1]
    length, generator = 5 * RATE, np.random.default_rng(0)
    kinds: dict[str, Callable[[int], np.ndarray]] = {
        "near silence": lambda seed: generator.normal(0, 1e-4, length).round(4),
        "hum": lambda seed: np.sin(np.arange(length) * 2 * np.pi * (50 + 40 * seed) / RATE) / 4,
        "rumble": lambda seed: np.convolve(generator.normal(0, 0.01, length), np.ones(10 + 10 * seed), "same"),
        "babble": lambda seed: babble(sounds, length, seed) / 40,
    }
    return {name: sum(parse(make(at))["in_scope"] for at in range(len(sounds))) for name, make in kinds.items()}


def speed(arguments: argparse.Namespace) -> dict[str, float]:
    """Stock Whisper only transcribes, and is told the language. The two take turns, after one round to warm up."""
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    parse, sounds = hf_slu.load(arguments.model, asr=arguments.asr, device="cpu"), recordings(arguments)[1]
    model = WhisperForConditionalGeneration.from_pretrained(arguments.asr)
    processor = WhisperProcessor.from_pretrained(arguments.asr)

    def stock(samples: np.ndarray) -> Any:
        features = processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        return processor.batch_decode(model.generate(features, language="en"))

    def seconds(run: Callable[[np.ndarray], Any], samples: np.ndarray) -> float:
        started = time.process_time()
        run(samples)
        return time.process_time() - started

    theirs, ours = np.mean([[seconds(stock, one), seconds(parse, one)] for one in [sounds[0], *sounds]][1:], 0)
    return {"stock_cpu_seconds": theirs, "cpu_seconds": ours, "ratio": theirs / ours}


def speak(arguments: argparse.Namespace) -> dict[str, float]:
    """Write a random sample of labeled rows as recordings, in two voices by turns."""
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    files = [[hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json")] for name in VOICES]
    voices = [PiperVoice.load(*pair) for pair in files]
    rows = random.Random(0).sample(hf_slu.read_records(arguments.rows), arguments.count or 40)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with (arguments.folder / "rows.jsonl").open("w", encoding="utf-8") as listing:
        for at, row in enumerate(rows):
            with wave.open(str(arguments.folder / f"{at}.wav"), "wb") as file:
                voices[at % len(voices)].synthesize_wav(row["text"], file)
            print(json.dumps({"audio": f"{at}.wav", **row}), file=listing)
    return {"recordings": len(rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    group = parser.add_subparsers(required=True)
    for command in (score, speed, quiet, speak):
        subparser = group.add_parser(command.__name__, description=command.__doc__)
        subparser.set_defaults(command=command)
        for name in ("rows", "folder") if command is speak else ("model", "rows"):
            subparser.add_argument(name, type=Path)
        subparser.add_argument("--count", type=int, help="the number of rows")
        subparser.add_argument("--asr", default=DEFAULT_ASR)
        if command is score:
            subparser.add_argument("--snr", type=float, help="add babble, this many decibels below the speech")
            subparser.add_argument("--unsteered", action="store_true")
    arguments = parser.parse_args()
    print(json.dumps({name: round(float(value), 2) for name, value in arguments.command(arguments).items()}))


if __name__ == "__main__":
    main()
