"""The CRF and the decoder against an enumeration of every tag sequence."""

from itertools import product

import numpy as np
import pytest
import torch

from hf_slu.core.record import SlotType
from hf_slu.core.schema import Schema
from hf_slu.models.crf import CRF
from hf_slu.parsing.bio import tags_to_chunks
from hf_slu.parsing.decoder import Decoder
from hf_slu.parsing.lattice import Lattice
from hf_slu.text.features import Featurizer

TAGS, LENGTHS = 5, np.array([4, 3, 3, 1])


@pytest.fixture(params=range(8))
def case(request):
    torch.manual_seed(request.param)
    crf = CRF(TAGS)
    for weight in crf.parameters():
        torch.nn.init.normal_(weight, std=[0.1, 1.5][request.param % 2])
    return crf, 3 * torch.randn(len(LENGTHS), LENGTHS[0], TAGS)


def probabilities(crf, emissions):
    transitions = crf.transitions().detach()
    paths = list(product(range(TAGS), repeat=len(emissions)))
    scores = [
        sum(transitions[(0, *path)[at], tag] + emissions[at, tag] for at, tag in enumerate(path)) for path in paths
    ]
    return dict(zip(paths, torch.stack(scores).softmax(0).tolist(), strict=True))


def test_likelihood_equals_brute_force(case):
    crf, emissions = case
    gold = torch.tensor([[1, 2, 0, 3], [3, 3, 4, -100], [0, 0, 0, -100], [1, -100, -100, -100]])
    losses = crf(emissions, gold, gold >= 0)
    for loss, scores, tags, length in zip(losses, emissions, gold.tolist(), LENGTHS, strict=True):
        expected = -np.log(probabilities(crf, scores[:length])[tuple(tags[:length])])
        assert loss.item() == pytest.approx(expected, abs=1e-4)


def test_marginals_equal_brute_force(case):
    crf, emissions = case
    with torch.inference_mode():
        marginals = crf.log_marginals(emissions, torch.arange(4) < torch.as_tensor(LENGTHS)[:, None]).exp()
    for found, scores, length in zip(marginals, emissions, LENGTHS, strict=True):
        every = probabilities(crf, scores[:length])
        expected = [
            [sum(every[path] for path in every if path[at] == tag) for tag in range(TAGS)] for at in range(length)
        ]
        assert torch.allclose(found[:length], torch.tensor(expected), atol=1e-4)


def test_viterbi_and_span_confidence_equal_brute_force(case):
    crf, emissions = case
    transitions = crf.transitions().detach().numpy()
    paths = Lattice(transitions).best_paths(emissions.numpy(), LENGTHS)
    rows = [Featurizer().read(" ".join("w" * length)) for length in LENGTHS]
    decoder = Decoder(Schema([], [SlotType("a"), SlotType("b")]), Featurizer(), transitions)
    records = decoder.records(rows, emissions.numpy(), np.zeros((len(rows), 0)), np.zeros(len(rows)))
    for path, record, scores, length in zip(paths.tolist(), records, emissions, LENGTHS, strict=True):
        every = probabilities(crf, scores[:length])
        assert tuple(path[:length]) == max(every, key=every.get)
        for slot, chunk in zip(record["slots"], tags_to_chunks(path), strict=True):
            expected = sum(share for other, share in every.items() if chunk in tags_to_chunks(other))
            assert slot["confidence"] == pytest.approx(expected, abs=1e-4)


def test_a_slot_never_opens_with_an_inside_tag():
    emissions = np.zeros((1, 3, TAGS), dtype=np.float32)
    emissions[0, :, 2] = 9
    assert Lattice(CRF(TAGS).transitions().detach().numpy()).best_paths(emissions, np.array([3])).tolist() == [
        [1, 2, 2]
    ]


def test_large_scores_give_finite_gradients():
    torch.manual_seed(0)
    emissions = (60 * torch.randn(2, 40, TAGS)).requires_grad_()
    tags = torch.zeros(2, 40, dtype=torch.long)
    CRF(TAGS)(emissions, tags, tags == 0).sum().backward()
    assert emissions.grad.isfinite().all()


@pytest.mark.parametrize("scale", [2, 40])
def test_long_rows_decode_as_viterbi_and_the_crf_do(case, scale, monkeypatch):
    crf, lengths = case[0], [50, 23, 7, 6]
    emissions = scale * torch.randn(4, 50, TAGS)
    lattice = Lattice(crf.transitions().detach().numpy())
    found = lattice.decode(emissions.numpy(), lengths)
    assert np.isfinite(found.at).all()
    if scale == 2:
        monkeypatch.setattr("hf_slu.parsing.lattice._FEW_PAIRS", 0)
        assert found.paths == lattice.best_paths(emissions.numpy(), lengths).tolist()
        mask = torch.arange(50) < torch.tensor(lengths)[:, None]
        marginals = crf.log_marginals(emissions, mask).exp().gather(2, torch.tensor(found.paths)[..., None])[..., 0]
        assert torch.allclose(torch.tensor(found.at)[mask], marginals[mask], atol=1e-4)


def test_doubtful_rows_get_the_best_path_with_or_without_a_search(case):
    lattice, lengths = Lattice(case[0].transitions().detach().numpy()), [6] * 100 + [3] * 100
    emissions = (2 * torch.randn(200, 6, TAGS)).numpy()
    assert lattice.decode(emissions, lengths).paths == lattice.best_paths(emissions, lengths).tolist()


def test_a_wide_beam_finds_the_best_few_paths(case):
    crf, emissions = case
    _, paths = Lattice(crf.transitions().detach().numpy()).best_few(emissions.numpy(), 100)
    for found, scores in zip(paths.tolist(), emissions, strict=True):
        every = probabilities(crf, scores)
        assert list(map(tuple, found[:5])) == sorted(every, key=every.get, reverse=True)[:5]


@pytest.fixture(params=range(4))
def domains(request):
    """Forty rows of three intents, each of which has three slots of its own within reach."""
    generator = np.random.default_rng(request.param)
    intents, lengths = generator.choice(3, 40, p=[0.5, 0.4, 0.1]), sorted(generator.integers(1, 9, 40), reverse=True)
    emissions = 2 * generator.standard_normal((40, lengths[0], 19), np.float32)
    emissions[..., 1:] -= 14 * (np.arange(18) // 6 != intents[:, None, None])
    crf = CRF(19)
    crf.pair_scores.data = torch.as_tensor(generator.standard_normal((19, 19), np.float32))
    schema = Schema(["a", "b", "c"], [SlotType(name) for name in "abcdefghi"])
    decoder = Decoder(schema, Featurizer(), crf.transitions().detach().numpy())
    rows = [Featurizer().read(" ".join("w" * length)) for length in lengths]
    return lambda at: decoder.records(rows[at], emissions[at], np.eye(3)[intents[at]], np.zeros(40)[at])


def assert_same_slots(found, expected, tolerance):
    for one, other in zip(found, expected, strict=True):
        assert one["slots"] == [pytest.approx(slot, abs=tolerance) for slot in other["slots"]]


def test_leaving_out_slots_beyond_reach_changes_next_to_nothing(domains, monkeypatch):
    found = domains(slice(None))
    monkeypatch.setattr("hf_slu.parsing.lattice._REACH", np.inf)
    assert_same_slots(found, domains(slice(None)), 1e-3)


def test_a_rows_slots_do_not_depend_on_those_within_reach_of_its_batch(domains, monkeypatch):
    monkeypatch.setattr("hf_slu.parsing.lattice._REACH", 1.0)  # so that any leak would show
    assert_same_slots(domains(slice(None)), [domains(slice(at, at + 1))[0] for at in range(40)], 1e-9)


def test_a_row_with_no_slot_within_reach_has_none():
    emissions = np.array([[[30, 0, 0, 0, 0]] * 2], np.float32)
    assert Lattice(np.zeros((TAGS, TAGS))).decode(emissions, [2])[:2] == ([[0, 0]], [[1, 1]])
