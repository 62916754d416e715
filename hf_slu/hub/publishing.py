"""Upload a model, and nothing but the model."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi

from hf_slu.core.errors import SLUError
from hf_slu.data.notation.rendering import one_line
from hf_slu.models.loading import load_checkpoint, without_weight_bars
from hf_slu.text.features import UNKNOWN_ID, VOCABULARY_FILE, Featurizer

from .cards import CARD_FILE, MODEL_PLACEHOLDER

_SHOWN = 200  # entries of each list


def push(
    model: str | Path,
    repo_id: str,
    *,
    public: bool = False,
    token: str | None = None,
    confirm: Callable[[], bool] = lambda: True,
) -> str | None:
    """List on stderr what would go up and, if `confirm` agrees, upload it. Return the repository's URL.

    The model is saved afresh, so no other file in its folder can go with it.
    """
    loaded, tokenizer = load_checkpoint(model)
    return publish(loaded, tokenizer, Path(model, CARD_FILE), repo_id, public, token, confirm)


@without_weight_bars()
def publish(
    model: Any,
    tokenizer: Any,
    card: Path,
    repo_id: str,
    public: bool,
    token: str | None,
    confirm: Callable[[], bool] = lambda: True,
    **commit: Any,
) -> str | None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        if card.exists():
            (folder / CARD_FILE).write_bytes(card.read_bytes().replace(MODEL_PLACEHOLDER.encode(), repo_id.encode()))
        print(
            f"To {repo_id}, {'public' if public else 'private'}:",
            *_contents(folder, tokenizer.featurizer),
            sep="\n",
            file=sys.stderr,
        )
        if not confirm():
            return None
        api = HfApi(token=token)
        try:
            url = api.create_repo(repo_id, private=not public, exist_ok=True)
            # The Hub ignores `private` for a repository that exists.
            if not public and not api.model_info(url.repo_id).private:
                raise SLUError(f"{repo_id} exists and is public, so nothing was sent. To publish there, use --public.")
            api.upload_folder(repo_id=url.repo_id, folder_path=folder, **commit)
        except SLUError:
            raise
        except Exception as error:  # the client's errors share no base class
            cause = " ".join(str(error).split())
            raise SLUError(
                f"The upload to {repo_id} failed: {cause:.300} Check the name, and `hf auth login`."
            ) from error
        return str(url)


def _contents(folder: Path, featurizer: Featurizer) -> list[str]:
    lexicon = featurizer.lexicon
    lists = {
        "words": list(featurizer.ids)[UNKNOWN_ID + 1 :][::-1],  # rarest first, as those tell the most
        "lookup values": [value for values in lexicon.values.values() for value in values],
        "synonyms": [f"{value} = {meaning}" for table in lexicon.synonyms.values() for value, meaning in table.items()],
        "regexes": [pattern for patterns in lexicon.patterns.values() for pattern in patterns],
    }
    code = sorted(path.name for path in folder.glob("*.py"))
    lines = [
        f"  {path.name}  {path.stat().st_size:,} bytes" for path in sorted(folder.iterdir()) if path.name not in code
    ]
    lines.append(f"  the model's code: {', '.join(code)}")
    for what, entries in lists.items():
        if entries:
            rest = f", and {len(entries) - _SHOWN:,} more" if len(entries) > _SHOWN else ""
            lines.append(
                one_line(f"{VOCABULARY_FILE} holds {len(entries):,} {what}: {', '.join(entries[:_SHOWN])}{rest}")
            )
    return lines
