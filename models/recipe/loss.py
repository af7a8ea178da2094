"""What training minimises, and what validation measures."""

import sys
from argparse import Namespace
from collections.abc import Callable

import torch
from torch.nn.functional import cross_entropy

import network
from batches import IGNORED, UNMARKED, Batch
from forward import Arithmetic, logits
from network import Network
from shortcuts import Shortcuts
from start import load_tokenizer

TEACHERS_SHARE = 0.5
# Of the loss for telling the secondary labels and `O` apart. The primary labels come first.
SECONDARY_WEIGHT = 0.5


class TagLoss:
    """Cross-entropy in the decoder's two stages: first the primary labels, then the secondary ones."""

    def __init__(self, student: Network) -> None:
        tags = network.tags(student)
        secondary = getattr(student.config, "secondary_labels", [])
        is_outside = [tag == "O" or tag[2:] in secondary for tag in tags]
        self.is_outside = torch.tensor(is_outside, device=student.device)
        self.outside = tags.index("O")

    def __call__(self, scores: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
        """For each token."""
        targets = self.targets(tags)
        exact = cross_entropy(scores, targets, reduction="none")
        outside = group_loss(scores, self.is_outside)
        losses = torch.where(self.is_outside[targets], outside.lerp(exact, SECONDARY_WEIGHT), exact)
        return torch.where(tags == UNMARKED, outside, losses)

    def targets(self, tags: torch.Tensor) -> torch.Tensor:
        """A word's later tokens, which are never read, learn `O`, so that they hold back no exit."""
        return torch.where(tags < 0, self.outside, tags)

    def mistakes(self, scores: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
        """Which tokens have a wrong primary tag or country."""
        best = scores.argmax(-1)
        are_both_outside = self.is_outside[best] & self.is_outside[self.targets(tags)]
        return (best != tags) & ~are_both_outside & (tags != IGNORED)


def group_loss(scores: torch.Tensor, group: torch.Tensor) -> torch.Tensor:
    """The cross-entropy when any tag of the group is right."""
    return scores.logsumexp(-1) - torch.where(group, scores, -1e4).logsumexp(-1)


def layer_weights(layers: int, shortcuts: Shortcuts) -> list[float]:
    """Each layer's share of the loss. Most texts leave after the first, and the hard ones after the last."""
    weights = [0.0] * layers
    if shortcuts.exit_confidence:
        weights = [0.2 / layers] * layers
        weights[0] += 0.25
    weights[-1] += 1 - sum(weights)
    return weights


def load_teacher(args: Namespace, student: Network) -> Network:
    teacher: Network = network.load(args.teacher).requires_grad_(False).to(student.device)
    has_same_vocabulary = load_tokenizer(args.teacher).get_vocab() == load_tokenizer(args.output).get_vocab()
    if network.tags(teacher) != network.tags(student) or not has_same_vocabulary:
        sys.exit("the teacher has other labels or another vocabulary than the model in training")
    return teacher


def loss_function(args: Namespace, student: Network, shortcuts: Shortcuts) -> Callable[[Batch], torch.Tensor]:
    teacher = load_teacher(args, student) if args.teacher else None
    tag_loss = torch.compile(TagLoss(student).__call__, dynamic=False, disable=not args.compile)
    arithmetic = Arithmetic(args.bf16, shortcuts.int8, args.compile)
    weights = layer_weights(student.config.num_hidden_layers, shortcuts)

    def loss(batch: Batch) -> torch.Tensor:
        tags = batch.tags.flatten()
        is_text = batch.owners.flatten() != 0
        layers = list(logits(student, batch, arithmetic))
        weighed = zip(weights, layers, strict=True)
        total = torch.stack([weight * tag_loss(scores, tags) for weight, scores in weighed if weight]).sum(0)
        if teacher:
            *_, lesson = logits(teacher, batch, Arithmetic(args.bf16))
            taught = cross_entropy(layers[-1], lesson.softmax(-1), reduction="none")
            total = total.lerp(taught * (tags != IGNORED), TEACHERS_SHARE)
        return (total * is_text).sum() / is_text.sum()

    return loss


@torch.no_grad()
def validate(student: Network, held_out: list[Batch], arithmetic: Arithmetic) -> tuple[float, float]:
    """The last layer's loss for each example, and the share with every primary tag and the country right."""
    tag_loss = TagLoss(student)
    loss = 0.0
    wrong = 0
    for batch in held_out:
        *_, scores = logits(student, batch, arithmetic)
        tags = batch.tags.flatten()
        loss += tag_loss(scores, tags)[tags != IGNORED].sum().item()
        wrong += len(batch.owners.flatten()[tag_loss.mistakes(scores, tags)].unique())
    count = sum(batch.examples() for batch in held_out)
    return loss / count, 1 - wrong / count
