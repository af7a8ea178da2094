"""From address files to a model directory. `options.py` has the usage."""

import random
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator

import torch
import transformers
from tokenizers import Tokenizer
from torch.nn.functional import cross_entropy
from tqdm import tqdm

import examples
import network
from batches import IGNORED, Batch, batches, training_batches
from network import Network
from options import MODELS, options
from run import CHECKPOINT, Progress, discard_if_untrained, load_checkpoint, new_optimiser, save_checkpoint
from vocabulary import train_tokenizer

VALIDATION_EXAMPLES = 8000
TEACHERS_SHARE = 0.5
# `O`, then the tags that the generator's rules know. Those of a user's own labels come after.
RULES_TAGS = 1 + 2 * len(network.LABELS)
EXCUSED_SHARE = 0.8


def start(args: Namespace) -> None:
    """Writes the untrained model directory, which `synth` needs to encode examples."""
    if args.output.exists() and any(args.output.iterdir()):
        sys.exit(f"{args.output} is not empty; name a new directory")
    labels = examples.given_labels(args)
    if source := args.start_from or args.teacher:
        tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    else:
        tokenizer = train_tokenizer(examples.training_texts(args, args.vocabulary_rows), args.vocabulary)
    student = network.load(args.start_from) if args.start_from else network.new(args, tokenizer.get_vocab_size())
    if new_labels := network.add_labels(student, labels):
        print(f"new labels: {', '.join(new_labels)}", file=sys.stderr)
    network.save(student, tokenizer, args.output)
    if (communes := (args.start_from or MODELS / "small") / "communes.txt").exists():
        shutil.copyfile(communes, args.output / communes.name)
    save_checkpoint(args, student, new_optimiser(student), Progress())


def load_teacher(args: Namespace, student: Network) -> Network:
    teacher: Network = network.load(args.teacher).requires_grad_(False).to(student.device)
    vocabularies = [
        Tokenizer.from_file(str(model / "tokenizer.json")).get_vocab() for model in (args.teacher, args.output)
    ]
    if teacher.config.id2label != student.config.id2label or vocabularies[0] != vocabularies[1]:
        sys.exit("the teacher has other labels or another vocabulary than the model in training")
    return teacher


def excuse_new_labels(losses: torch.Tensor, scores: torch.Tensor, batch: Batch) -> torch.Tensor:
    """The rules write `O` where a user's own label belongs, so `O` counts for little in examples with none."""
    same_example = batch.owners[:, :, None] == batch.owners[:, None, :]
    is_doubtful = (batch.tags == 0) & ~(same_example & (batch.tags >= RULES_TAGS)[:, None, :]).any(-1)
    outside_or_new = torch.cat([scores[:, :1], scores[:, RULES_TAGS:]], -1)
    return losses.lerp(scores.logsumexp(-1) - outside_or_new.logsumexp(-1), EXCUSED_SHARE * is_doubtful.flatten())


def loss_function(args: Namespace, student: Network) -> Callable[[Batch], torch.Tensor]:
    teacher = load_teacher(args, student) if args.teacher else None

    def loss(batch: Batch) -> torch.Tensor:
        scores, tags = network.logits(student, batch, args.bf16), batch.tags.flatten()
        losses = cross_entropy(scores, tags, reduction="none")
        if scores.shape[-1] > RULES_TAGS:
            losses = excuse_new_labels(losses, scores, batch)
        if teacher:
            taught = cross_entropy(scores, network.logits(teacher, batch, args.bf16).softmax(-1), reduction="none")
            losses = losses.lerp(taught * (tags != IGNORED), TEACHERS_SHARE)
        return losses.sum() / (tags != IGNORED).sum()

    return torch.compile(loss, dynamic=False) if args.compile else loss


@torch.no_grad()
def validate(student: Network, held_out: list[Batch], bf16: bool) -> tuple[float, float]:
    """The loss for each example, and the share of examples with every tag right."""
    loss, wrong, count = 0.0, 0, 0
    for batch in held_out:
        scores, tags = network.logits(student, batch, bf16), batch.tags.flatten()
        loss += cross_entropy(scores, tags, reduction="sum").item()
        wrong += len(batch.owners.flatten()[(scores.argmax(-1) != tags) & (tags != IGNORED)].unique())
        count += batch.examples()
    return loss / count, 1 - wrong / count


def steps(args: Namespace, student: Network, optimiser: torch.optim.Optimizer, progress: Progress) -> Iterator[None]:
    loss = loss_function(args, student)
    started = time.monotonic() - 60 * progress.minutes
    for batch in training_batches(args, progress.step):
        if progress.share_done(args) >= 1:
            return
        for group in optimiser.param_groups:
            group["lr"] = progress.learning_rate(args)
        loss(batch.to(student.device)).backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0, error_if_nonfinite=True, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        progress.step += 1
        progress.examples += batch.examples()
        progress.minutes = (time.monotonic() - started) / 60
        yield


def train(args: Namespace) -> None:
    """Goes on from the checkpoint, and leaves in the directory the weights that validated best."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    student = network.load(args.output).to(device)
    optimiser = new_optimiser(student)
    progress = load_checkpoint(args, student, optimiser)
    held_out = examples.validation_examples(args, VALIDATION_EXAMPLES)
    validation = [batch.to(device) for batch in batches(held_out, args.batch_tokens)]
    print(f"training on {device} from step {progress.step}", file=sys.stderr)
    for _ in tqdm(steps(args, student, optimiser, progress), total=args.steps, initial=progress.step, disable=None):
        if progress.step % args.validate_every == 0 or progress.share_done(args) >= 1:
            loss, right = validate(student, validation, args.bf16)
            if is_best := progress.note_validation(loss):
                network.save_weights(student, args.output)
            save_checkpoint(args, student, optimiser, progress)
            done = f"step {progress.step}  {progress.examples:,} examples  {progress.minutes:.1f} min"
            tqdm.write(f"{done}  validation: loss {loss:.4f}, {right:.2%} right{'  best' * is_best}", file=sys.stderr)
    (args.output / CHECKPOINT).unlink()
    ending = "stopped early, as validation no longer gained" if progress.has_stalled(args) else "finished"
    print(f"{ending}; `facteur calibrate` can now fit the confidence of {args.output}", file=sys.stderr)


def main() -> None:
    args = options()
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    # Confident predictions give gradients so small that the processor slows down on them.
    torch.set_flush_denormal(True)
    transformers.logging.disable_progress_bar()
    discard_if_untrained(args.output)
    if not (args.output / CHECKPOINT).exists():
        start(args)
    train(args)


if __name__ == "__main__":
    main()
