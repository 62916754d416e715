"""DVAE-SLU (Gao et al.): a Dirichlet autoencoder that writes labeled utterances."""

import torch
from torch import Tensor, nn

from hf_slu.parsing.bio import IGNORED, allowed_transitions
from hf_slu.text.features import UNKNOWN_ID

from .batch import Batch
from .beam_search import EDGE, State, beam_search, sample
from .latents import DirichletLatent, Draw, VariationalConfig
from .layers import BiLSTM, WordFeatures, masked_max, run_lstm
from .modeling import SLUOutput, SLUPreTrainedModel
from .tasks import summed_cross_entropy


class DVAEConfig(VariationalConfig):
    """The variational settings, and these. With `latent=None` the model is DeepLSTM (Kurata et al. 2016).

    Args:
        decoder_size: The width of the three decoders.
        tag_embedding_size: The width of the previous tag's vector in the tag decoder.
        decoder_word_dropout: How often the word decoder is trained without the previous word, so that it needs z.
        noise: Without a latent, the bound of the uniform noise that generation adds to the encoded vector.
    """

    model_type = "slu-dvae"
    auto_classes = ["AutoModel"]

    decoder_size: int = 128
    tag_embedding_size: int = 32
    decoder_word_dropout: float = 0.2
    noise: float = 1.5
    dropout: float = 0.3


class DVAEModel(SLUPreTrainedModel):
    """An encoder gives z. One decoder writes words from it, and two more read z and the words for tags and intent."""

    config: DVAEConfig

    def __init__(self, config: DVAEConfig) -> None:
        super().__init__(config)
        width, reads = config.decoder_size, config.embedding_size + config.latent_size
        self.embeddings = WordFeatures(config)
        self.reader = BiLSTM(config.embedding_size, config.hidden_size)
        encoded = 2 * config.hidden_size
        self.latent = DirichletLatent(config, encoded) if config.latent else nn.Linear(encoded, config.latent_size)
        self.written_words = nn.Embedding(config.vocab_size, config.embedding_size)
        self.written_tags = nn.Embedding(config.tag_count, config.tag_embedding_size)
        self.word_decoder = nn.LSTM(reads, width, batch_first=True)
        self.tag_decoder = nn.LSTM(reads + config.tag_embedding_size, width, batch_first=True)
        self.intent_decoder = nn.LSTM(reads, width, batch_first=True)
        self.word_head = nn.Linear(width, config.vocab_size)
        self.tag_head = nn.Linear(width, config.tag_count)
        self.intent_head = nn.Linear(width, max(len(config.intents), 1))
        self.post_init()

    def encode(self, batch: Batch, sample: bool = True) -> Draw:
        vectors = self.drop(self.embeddings(batch, drop_words=True))
        pooled = masked_max(torch.cat(self.reader(vectors, batch.mask), 2), batch.mask)
        if self.config.latent:
            return self.latent(pooled, sample)
        code = nn.functional.layer_norm(self.latent(pooled), (self.config.latent_size,))
        if sample and not self.training:
            code = code + self.config.noise * (2 * torch.rand_like(code) - 1)
        return Draw(code, code.new_zeros(len(code)))

    def run(self, task: str, batch: Batch) -> SLUOutput:
        """Teacher forcing: the negative bound of Eq. 7, with its KL taken to the prior."""
        code, kl = self.encode(batch, sample=self.training)
        ends = nn.functional.pad(batch.input_ids, (0, 1), value=EDGE)
        targets = ends.masked_fill(~nn.functional.pad(batch.mask, (1, 0), value=True), IGNORED)
        losses = {"words": summed_cross_entropy(self.word_logits(code, batch.input_ids), targets)}
        if self.config.latent:
            losses["kl"] = self.config.kl_weight_at(self.progress) * kl.mean()
        intent_logits, logits = self._intent_logits(code, batch.input_ids, batch.mask), None
        if batch.labels is not None:
            previous = nn.functional.pad(batch.labels[:, :-1].clamp(0, self.config.tag_count - 1), (1, 0))
            logits = self.tag_head(self.drop(run_lstm(self.tag_decoder, self._inputs(code, batch.input_ids, previous))))
            losses["slot"] = self.slot_task.loss(logits, batch.labels)
        if batch.intent_labels is not None:
            losses["intent"] = self.intent_task.loss(intent_logits, batch.intent_labels)
        return SLUOutput(logits=logits, intent_logits=intent_logits, losses=losses)

    def word_logits(self, code: Tensor, words: Tensor) -> Tensor:
        """Score each word, and the end, given z and the words before."""
        if self.training:
            hidden = torch.rand(words.shape, device=words.device) < self.config.decoder_word_dropout
            words = words.masked_fill(hidden, UNKNOWN_ID)
        previous = nn.functional.pad(words, (1, 0), value=EDGE)
        return self.word_head(self.drop(run_lstm(self.word_decoder, self._inputs(code, previous))))

    @torch.inference_mode()
    def write_words(self, code: Tensor, max_length: int, beams: int | None = None, temperature: float = 1.0) -> Tensor:
        """Return `[rows, candidates, length]`: one sample for each z or, given `beams`, that many by beam search."""

        def step(words: Tensor, state: State) -> tuple[Tensor, State]:
            output, state = _advance(self.word_decoder, self._inputs(state[0], words[:, None]), state)
            logits = self.word_head(output)
            logits[:, UNKNOWN_ID] = -torch.inf
            return logits.log_softmax(1), state

        if beams:
            return beam_search(step, self._start(code), max_length, beams)[0]
        return sample(step, self._start(code), max_length, temperature)[:, None]

    @torch.inference_mode()
    def write_labels(self, code: Tensor, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return valid BIO tags, intents, and for each row the probability of the least sure of its labels."""
        mask, state = words != EDGE, self._start(code)
        allowed = torch.as_tensor(allowed_transitions(self.config.tag_count), device=words.device)
        sureness, intents = self._intent_logits(code, words, mask).softmax(1).max(1)
        tags = [torch.zeros_like(words[:, 0])]
        for position in range(words.shape[1]):
            inputs = self._inputs(code, words[:, position, None], tags[-1][:, None])
            output, state = _advance(self.tag_decoder, inputs, state)
            share, tag = (self.tag_head(output).softmax(1) * allowed[tags[-1]]).max(1)
            tags.append(tag * mask[:, position])
            sureness = torch.where(mask[:, position], sureness.minimum(share), sureness)
        return torch.stack(tags[1:], 1), intents, sureness

    def _intent_logits(self, code: Tensor, words: Tensor, mask: Tensor) -> Tensor:
        return self.intent_head(self.drop(masked_max(run_lstm(self.intent_decoder, self._inputs(code, words)), mask)))

    def _inputs(self, code: Tensor, words: Tensor, tags: Tensor | None = None) -> Tensor:
        # z is scaled to about the length of a word's vector, or it would drown that out.
        parts = [4 * self.written_words(words), 0.4 * code[:, None].expand(-1, words.shape[1], -1)]
        return self.drop(torch.cat(parts if tags is None else [*parts, 4 * self.written_tags(tags)], 2))

    def _start(self, code: Tensor) -> State:
        return code, *code.new_zeros(2, len(code), self.config.decoder_size)


def _advance(lstm: nn.LSTM, inputs: Tensor, state: State) -> tuple[Tensor, State]:
    code, hidden, cell = state
    _, (hidden, cell) = lstm(inputs, (hidden[None], cell[None]))
    return hidden[0], (code, hidden[0], cell[0])
