"""Spotting names with a token-classification model, in place of the rules."""

import os
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import Any

from mildml.captions.lexicon import grammar
from mildml.captions.names.grades import DOUBTFUL, SURE
from mildml.captions.names.runs import Phrase, find_phrases
from mildml.captions.tokens import Token
from mildml.errors import MildMLError

Span = tuple[int, int, float]
_PERSON_LABELS = ("PER", "PERSON")
_BATCH = 16
_WINDOW_OVERLAP = 32


def tag_people(texts: list[str], model: str) -> list[list[Span]]:
    """For each text, the start, end and score of what the model takes for a person."""
    tagger = _load(model)
    # Texts of like length share a batch, so that little of it is padding.
    order = sorted((n for n, text in enumerate(texts) if text), key=lambda n: len(texts[n]))
    found = tagger([texts[n] for n in order], batch_size=_BATCH) if order else []
    tagged: list[list[Span]] = [[] for _ in texts]
    for n, entities in zip(order, found, strict=True):
        tagged[n] = [
            (entity["start"], entity["end"], float(entity["score"]))
            for entity in entities
            if entity["entity_group"].upper() in _PERSON_LABELS
        ]
    return tagged


def phrases_from(tokens: list[Token], spans: list[Span], language: str) -> list[Phrase]:
    """The tagged spans as phrases. Those inside a blanked credit cover no word, and vanish.

    Models cut names at initials, particles and nicknames, so where the rules see a name that
    overlaps a span, the rules set its bounds.
    """
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    covering = {
        index: phrase
        for phrase in find_phrases(tokens, language)
        for index in range(phrase.first, phrase.last + 1)
    }
    phrases: list[Phrase] = []
    for start, end, score in sorted(spans):
        inside = range(bisect_right(ends, start), bisect_left(starts, end))
        words = [n for n in inside if tokens[n].is_word and not _is_title(tokens[n])]
        if not words:
            continue
        bounded = list({covering[n].first: covering[n] for n in words if n in covering}.values())
        for phrase in bounded or [
            Phrase(words[0], words[0], words[-1], [tokens[n] for n in words])
        ]:
            if not phrases or phrase.first > phrases[-1].last:
                # Models are surest of all about lone words, right or wrong.
                lone = len(phrase.core) == 1 and not phrase.titled
                usual = phrase.core[0].word.usual_given and not phrase.core[0].word.common
                phrase.certainty = min(score, DOUBTFUL if lone and not usual else SURE)
                phrases.append(phrase)
    return phrases


def _is_title(token: Token) -> bool:
    return token.key in grammar.SHORT_TITLES or token.key in grammar.RELATIVES


@lru_cache(maxsize=1)
def _load(model: str) -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        import torch  # noqa: F401  (transformers imports without it, and fails obscurely later)
        from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline
    except ImportError as error:
        raise MildMLError(
            f'A caption model needs {error.name}: pip install ".[ner]" in mildml\'s folder'
        ) from error

    def fetch(**options: Any) -> tuple[Any, Any]:
        options["trust_remote_code"] = False
        return (
            AutoModelForTokenClassification.from_pretrained(model, **options),
            AutoTokenizer.from_pretrained(model, **options),
        )

    try:
        try:
            # A model that is at hand is used without asking the hub about it.
            network, tokenizer = fetch(local_files_only=True)
        except OSError:
            network, tokenizer = fetch()
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise MildMLError(f"The caption model {model} cannot be loaded: {cause}") from error
    labels = sorted(
        {label.rpartition("-")[2].upper() for label in network.config.id2label.values()}
    )
    if not set(labels) & set(_PERSON_LABELS):
        raise MildMLError(
            f"The caption model {model} has no label for people (found: {', '.join(labels)}). "
            "Choose a model that tags PER or PERSON."
        )
    # Without a stated limit, a long caption would not be cut into windows.
    limit = getattr(network.config, "max_position_embeddings", tokenizer.model_max_length)
    tokenizer.model_max_length = min(tokenizer.model_max_length, limit)
    return pipeline(
        "token-classification",
        model=network,
        tokenizer=tokenizer,
        aggregation_strategy="first",
        stride=_WINDOW_OVERLAP,
        device="cpu",
    )
