"""What training minimises, and what validation measures."""

import sys
from argparse import Namespace
from collections.abc import Callable

import torch
from torch.nn.functional import cross_entropy

import network
from batches import IGNORED, UNMARKED, Batch
from forward import logits
from network import Network
from start import load_tokenizer

TEACHERS_SHARE = 0.5
# Of the loss for telling the secondary labels and `O` apart. The primary labels come first.
SECONDARY_WEIGHT = 0.5
WIDEST_COMPILED_LANE = 64


class TagLoss:
    """Cross-entropy in the decoder's two stages: first the primary labels, then the secondary ones."""

    def __init__(self, student: Network) -> None:
        tags = network.tags(student)
        secondary = getattr(student.config, "secondary_labels", [])
        is_outside = [tag == "O" or tag[2:] in secondary for tag in tags]
        self.is_outside = torch.tensor(is_outside, device=student.device)

    def __call__(self, scores: torch.Tensor, batch: Batch) -> torch.Tensor:
        """For each token."""
        tags = batch.tags.flatten()
        exact = cross_entropy(scores, tags.clamp(min=0), reduction="none")
        outside = group_loss(scores, self.is_outside)
        losses = torch.where(self.is_outside[tags.clamp(min=0)], outside.lerp(exact, SECONDARY_WEIGHT), exact)
        losses = torch.where(tags == UNMARKED, outside, losses)
        return losses * (tags != IGNORED)

    def mistakes(self, scores: torch.Tensor, batch: Batch) -> torch.Tensor:
        """Which tokens have a wrong primary tag or country."""
        tags = batch.tags.flatten()
        best = scores.argmax(-1)
        are_both_outside = self.is_outside[best] & self.is_outside[tags.clamp(min=0)]
        return (best != tags) & ~are_both_outside & (tags != IGNORED)


def group_loss(scores: torch.Tensor, group: torch.Tensor) -> torch.Tensor:
    """The cross-entropy when any tag of the group is right."""
    return scores.logsumexp(-1) - torch.where(group, scores, -1e4).logsumexp(-1)


def load_teacher(args: Namespace, student: Network) -> Network:
    teacher: Network = network.load(args.teacher).requires_grad_(False).to(student.device)
    has_same_vocabulary = load_tokenizer(args.teacher).get_vocab() == load_tokenizer(args.output).get_vocab()
    if network.tags(teacher) != network.tags(student) or not has_same_vocabulary:
        sys.exit("the teacher has other labels or another vocabulary than the model in training")
    return teacher


def loss_function(args: Namespace, student: Network) -> Callable[[Batch], torch.Tensor]:
    teacher = load_teacher(args, student) if args.teacher else None
    tag_loss = TagLoss(student)

    def loss(batch: Batch) -> torch.Tensor:
        scores = logits(student, batch, args.bf16)
        is_read = batch.tags.flatten() != IGNORED
        losses = tag_loss(scores, batch)
        if teacher:
            taught = cross_entropy(scores, logits(teacher, batch, args.bf16).softmax(-1), reduction="none")
            losses = losses.lerp(taught * is_read, TEACHERS_SHARE)
        return losses.sum() / is_read.sum()

    if not args.compile:
        return loss
    compiled = torch.compile(loss, dynamic=False)
    # Each lane width is compiled apart, and the wide ones are too rare to repay it.
    return lambda batch: (compiled if batch.ids.shape[1] <= WIDEST_COMPILED_LANE else loss)(batch)


@torch.no_grad()
def validate(student: Network, held_out: list[Batch], bf16: bool) -> tuple[float, float]:
    """The loss for each example, and the share of examples with every primary tag and the country right."""
    tag_loss = TagLoss(student)
    loss = 0.0
    wrong = 0
    for batch in held_out:
        scores = logits(student, batch, bf16)
        loss += tag_loss(scores, batch).sum().item()
        wrong += len(batch.owners.flatten()[tag_loss.mistakes(scores, batch)].unique())
    count = sum(batch.examples() for batch in held_out)
    return loss / count, 1 - wrong / count
